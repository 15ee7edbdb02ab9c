"""A maintainer who has entered a season may not see its hidden tape. Other views are logged."""

from datetime import datetime
from functools import reduce
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from arena.access import is_public
from arena.models import PendingTape
from arena.tape_store.overlap import Footprint
from seasons.models import Access, Season
from submissions.access_log import log_access
from submissions.entries import is_entrant
from zorlek.lib.admin import ReadOnly
from zorlek.lib.web import Forbidden, signed_in


def check_and_log_tape_access(
    season: Season, user: User, detail: str, now: datetime, sha256: str = ""
) -> None:
    """Call it before showing a maintainer anything of the season's deciding tape."""
    sharing = _sharing(season, now) if season.hides_tape(now) else set()
    for each in sharing:
        if is_entrant(user, each):
            raise Forbidden(f"You are entered in {each}, so you may not see its hidden tape.")
    for each in sharing:
        log_access(each, user, Access.Kind.TAPE, detail, now, sha256)


def hidden_from(user: User, now: datetime) -> set[Season]:
    """The seasons whose tape this maintainer may not see."""
    own = Season.objects.filter(Q(entries__members__user=user) | Q(entries__bot__owner=user))
    return set().union(*(_sharing(each, now) for each in own.distinct() if each.hides_tape(now)))


def _sharing(season: Season, now: datetime) -> set[Season]:
    """The season, and those that hide the same prices, attached or not."""
    pending = [(each.season, Footprint.of_pending(each)) for each in PendingTape.objects.all()]
    own = [Footprint.of_tape(tape) for tape in season.tapes.all() if not is_public(tape, now)]
    own += [footprint for owner, footprint in pending if owner == season]
    found = {season}
    for footprint in own:
        found |= {tape.season for tape in footprint.stored() if not is_public(tape, now)}
        found |= {owner for owner, other in pending if footprint.overlaps(other)}
    return {each for each in found if each.hides_tape(now)}


class OfTape(ReadOnly):
    """An entrant finds no rows of a hidden tape here. Anyone else who opens one is logged."""

    season_path: ClassVar[str] = "season"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        hidden = hidden_from(signed_in(request), timezone.now())
        return super().get_queryset(request).exclude(**{f"{self.season_path}__in": hidden})

    def check_and_log_view(self, row: Any, user: User) -> None:
        season = reduce(getattr, self.season_path.split("__"), row)
        detail = f"{self.opts.verbose_name} {row.pk}".capitalize()
        check_and_log_tape_access(season, user, detail, timezone.now())
