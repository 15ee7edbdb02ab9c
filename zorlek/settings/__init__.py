"""Django settings. Everything that differs between deployments is an environment variable."""

from zorlek.settings.accounts import *  # noqa: F403
from zorlek.settings.core import *  # noqa: F403
from zorlek.settings.jobs import *  # noqa: F403
from zorlek.settings.mail import *  # noqa: F403
from zorlek.settings.services import *  # noqa: F403
from zorlek.settings.web import *  # noqa: F403
