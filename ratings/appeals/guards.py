"""Checks shared by appeals, decisions and payouts: who may act, and their written reasons."""

from django.contrib.auth.models import User

from ratings.appeals.models import MAX_TEXT
from seasons.models import Season
from submissions.conduct import require_impartial
from zorlek.lib.errors import Refused


def require_maintainer(user: User, season: Season) -> None:
    if not (user.is_active and user.is_staff):
        raise Refused("Only a maintainer may do that.")
    require_impartial(user, season)


def written(text: str, what: str) -> str:
    """Clean up text for the public record, and refuse it if it is empty or too long."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise Refused(f"{what} must be given in writing.")
    if len(text) > MAX_TEXT:
        raise Refused(f"{what} may have {MAX_TEXT:,} characters at most, not {len(text):,}.")
    return text
