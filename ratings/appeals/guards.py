"""Who may act at a season's close, and what they must write."""

from django.contrib.auth.models import User
from django.db.models import Q

from ratings.appeals.models import MAX_TEXT
from seasons.models import Season
from zorlek.errors import Refused


def take_turn(season: Season) -> None:
    """Queue behind every other change to this season's close, until the transaction ends."""
    Season.objects.select_for_update(no_key=True).get(pk=season.pk)


def is_entrant(user: User, season: Season) -> bool:
    return season.entries.filter(Q(members__user=user) | Q(bot__owner=user)).exists()


def require_maintainer(user: User, season: Season) -> None:
    if not (user.is_active and user.is_staff):
        raise Refused("Only a maintainer may do that.")
    if is_entrant(user, season):
        raise Refused(f"You are entered in {season}, so another maintainer must do that.")


def written(text: str, what: str) -> str:
    """Text for the public record, tidied."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise Refused(f"{what} must be given in writing.")
    if len(text) > MAX_TEXT:
        raise Refused(f"{what} may have {MAX_TEXT:,} characters at most, not {len(text):,}.")
    return text
