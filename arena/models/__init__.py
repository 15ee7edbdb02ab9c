from arena.models.chain import *  # noqa: F403
from arena.models.results import *  # noqa: F403
from arena.models.runs import *  # noqa: F403
from arena.models.tapes import *  # noqa: F403
