from seasons.models.organising import *  # noqa: F403
from seasons.models.seasons import *  # noqa: F403
