"""Who sees what. Pages, the API and downloads load seasons, tapes, runs and matches from here.

An unlisted season is only for those in it. Nothing computed from a hidden tape shows before the
close, except in the admin, to a maintainer whom `check_and_log_tape_access` has logged.
"""

from datetime import datetime
from typing import TypeVar

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Case, Model, OuterRef, Q, QuerySet, Subquery, When
from django.http import Http404
from django.utils import timezone

from arena.models import Run, Tape, Trade
from seasons.models import Season, Stage
from submissions.models import Disqualification

Viewer = User | AnonymousUser
M = TypeVar("M", bound=Model)


class Unlisted(Http404):
    """It belongs to an unlisted season."""


class Hidden(Http404):
    """It would give a hidden tape away."""


def seasons_for(viewer: Viewer) -> QuerySet[Season]:
    """The listed ones, and unlisted ones to their entrants, appellants, panels and maintainers."""
    if viewer.is_staff:
        return Season.objects.all()
    shown = Q(unlisted=False)
    if viewer.is_authenticated:
        for role in ("members__user", "appeals__filed_by", "appeals__seats__user"):
            shown |= Q(pk__in=Season.objects.filter(**{f"entries__{role}": viewer}))
    return Season.objects.filter(shown)


def may_see(viewer: Viewer, season: Season) -> bool:
    return not season.unlisted or seasons_for(viewer).filter(pk=season.pk).exists()


def season_for(viewer: Viewer, slug: str) -> Season:
    return _checked(viewer, season_by_link(slug))


def season_by_link(slug: str) -> Season:
    """Skips the check for unlisted seasons. Only for sign-up pages, which must name no bot."""
    return found(Season.objects.filter(slug=slug), f"season {slug!r}")


def is_public(tape: Tape, now: datetime) -> bool:
    """Whether its prices, its markets and all that is computed from them may be shown."""
    return (
        tape.stage == Stage.FEEDBACK or bool(tape.published_at) or not tape.season.hides_tape(now)
    )


def public_tapes(season: Season, now: datetime) -> QuerySet[Tape]:
    shown = Q(stage=Stage.FEEDBACK) | Q(published_at__isnull=False)
    return season.tapes.filter(shown) if season.hides_tape(now) else season.tapes.all()


def tape_for(viewer: Viewer, slug: str, stage: str) -> Tape:
    """Builders backtest on a public tape before they enter, so its link is enough."""
    by_link = stage in (Stage.LIVE, Stage.FEEDBACK)
    season = season_by_link(slug) if by_link else season_for(viewer, slug)
    return _unhidden(found(season.tapes.filter(stage=stage), "such tape"))


def runs_of(season: Season, now: datetime) -> QuerySet[Run]:
    """Its runs on public tapes."""
    return _runs().filter(tape__in=public_tapes(season, now))


def run_for(viewer: Viewer, pk: int) -> Run:
    run = found(_runs().filter(pk=pk), f"run {pk}")
    _checked(viewer, run.tape.season)
    _unhidden(run.tape)
    return run


def with_rulings(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Fill in each run's `ruled_out` with the same query."""
    records = Disqualification.objects.in_force().filter(entry=OuterRef("entry"))
    reason = Case(When(counts=True, then=Subquery(records.values("reason"))))
    return runs.annotate(ruled_out=reason)  # type: ignore[no-redef]


def match_for(viewer: Viewer, pk: int) -> Trade:
    trades = Trade.objects.select_related("season", "entry__bot", "counterparty__bot")
    trade = found(trades.filter(pk=pk, kind=Trade.Kind.PEER), f"match {pk}")
    if _checked(viewer, trade.season).hides_tape(timezone.now()):
        raise _hidden(trade.season)
    return trade


def found(rows: QuerySet[M], what: str) -> M:
    row = rows.first()
    if row is None:
        raise Http404(f"There is no {what}.")
    return row


def _runs() -> QuerySet[Run]:
    runs = Run.objects.select_related("tape__season", "entry__season", "entry__bot", "version")
    return with_rulings(runs.defer("log", "version__log"))


def _checked(viewer: Viewer, season: Season) -> Season:
    if not may_see(viewer, season):
        raise Unlisted("This belongs to an unlisted season, and is for its entrants only.")
    return season


def _unhidden(tape: Tape) -> Tape:
    if not is_public(tape, timezone.now()):
        raise _hidden(tape.season)
    return tape


def _hidden(season: Season) -> Hidden:
    when = f"{season.closes:%Y-%m-%d %H:%M} UTC"
    return Hidden(f"This would give the hidden tape away, so it is shown at the close, {when}.")
