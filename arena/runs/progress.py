"""How far a season's results are complete."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from arena.models import Run, Valuation
from arena.runs.admission import admission
from arena.runs.queue import UNTRIED
from seasons.models import Format, Season, Stage
from submissions.models import Disqualification, Version

# A reinstated bot owes the rest of the tape from the moment of the decision.
REINSTATED = Q(status=Run.Status.DISQUALIFIED, stopped_by__reinstated_at__isnull=False)


def settled_through(season: Season) -> int | None:
    """The last second for which every trade and valuation is stored, or None before the first."""
    if season.format == Format.CHAIN:
        return min(_ledgers_reached(season), default=None)
    tape = season.tapes.filter(phase=Stage.LIVE).first()
    if tape is None or not tape.runs.filter(counts=True).exists():
        return None
    reached = [*_unfinished(season).filter(counts=True).values_list("reached_ts", flat=True)]
    if None in reached:
        return None
    return min([tape.sealed_ts, *(ts for ts in reached if ts is not None)])


def is_complete(season: Season) -> bool:
    """Nothing that was received is still to be tried or run. The caller checks the calendar."""
    if season.format == Format.CHAIN:
        last_ts = int(season.closes.timestamp()) - 1
        return all(ts >= last_ts for ts in _ledgers_reached(season))
    untried = Version.objects.filter(entry__season=season, status__in=UNTRIED)
    # In the order that work moves, so that none slips between two of the queries.
    return not (untried.exists() or any(admission(season)) or _unfinished(season).exists())


def lag(run: Run) -> int:
    """Seconds of sealed tape that the run has yet to cover."""
    if run.status not in Run.UNFINISHED:
        return 0
    reached = run.tape.first_ts - 1 if run.reached_ts is None else run.reached_ts
    return max(0, run.tape.sealed_ts - reached)


def _unfinished(season: Season) -> QuerySet[Run]:
    runs = Run.objects.filter(tape__season=season, tape__phase=Stage.LIVE)
    return runs.filter(Q(status__in=Run.UNFINISHED) | REINSTATED)


def _ledgers_reached(season: Season) -> list[int]:
    """An address with no valuation yet has nothing to tell from before it was entered."""
    latest = Valuation.objects.filter(entry=OuterRef("pk")).order_by("-ts").values("ts")[:1]
    out = Disqualification.objects.in_force().filter(entry=OuterRef("pk"))
    entries = season.entries.exclude(address="").exclude(Exists(out))
    return [
        int(created_at.timestamp()) - 1 if ts is None else ts
        for created_at, ts in entries.annotate(ts=Subquery(latest)).values_list("created_at", "ts")
    ]
