"""How complete a season's results are, and which entries are ready for their live run."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from arena.models import Run, ShakedownReplay, Valuation
from arena.runs.holding import in_grace
from arena.runs.queue import UNTRIED
from seasons.models import Season, Stage
from submissions.models import Disqualification, Entry, Version

# A reinstated run counts as unfinished at once, before a worker or host has picked it up.
REINSTATED = Q(status=Run.Status.DISQUALIFIED, stopped_by__reinstated_at__isnull=False)


def settled_through(season: Season) -> int | None:
    """The last second for which every trade and valuation is stored, or None before the first."""
    if season.traits.on_chain:
        return min(_ledgers_reached(season), default=None)
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    if tape is None or not tape.runs.filter(counts=True).exists():
        return None
    reached = [*_unfinished(season).filter(counts=True).values_list("reached_ts", flat=True)]
    if None in reached:
        return None
    return min([tape.sealed_ts, *(ts for ts in reached if ts is not None)])


def is_complete(season: Season, now: datetime | None = None) -> bool:
    """Whether every upload has been tried and run. It does not check that the season has closed."""
    if season.traits.on_chain:
        last_ts = int(season.closes.timestamp()) - 1
        return all(ts >= last_ts for ts in _ledgers_reached(season))
    now = now or timezone.now()
    pending = _pending(now).filter(entry__season=season)
    # Query the steps in the order that an upload passes them, so that none is missed in between.
    return not (pending.exists() or any(readiness(season, now)) or _unfinished(season).exists())


def lag(run: Run) -> int:
    """Seconds of sealed tape that the run has yet to cover."""
    if run.status not in Run.UNFINISHED:
        return 0
    reached = run.tape.first_ts - 1 if run.reached_ts is None else run.reached_ts
    return max(0, run.tape.sealed_ts - reached)


def _pending(now: datetime) -> QuerySet[Version]:
    """The uploads that may yet become active after their deadline."""
    return Version.objects.filter(status__in=UNTRIED) | in_grace(now)


def _unfinished(season: Season) -> QuerySet[Run]:
    runs = Run.objects.filter(tape__season=season, tape__stage=Stage.LIVE)
    return runs.filter(Q(status__in=Run.UNFINISHED) | REINSTATED)


def _ledgers_reached(season: Season) -> list[int]:
    """The last second valued for each chain entry, or else the second before it was entered."""
    latest = Valuation.objects.filter(entry=OuterRef("pk")).order_by("-ts").values("ts")[:1]
    out = Disqualification.objects.in_force().filter(entry=OuterRef("pk"))
    entries = season.entries.exclude(address="").exclude(Exists(out))
    return [
        int(created_at.timestamp()) - 1 if ts is None else ts
        for created_at, ts in entries.annotate(ts=Subquery(latest)).values_list("created_at", "ts")
    ]


class Readiness(NamedTuple):
    ready: list[Entry]
    undecided: list[Entry]


def without_run(season: Season, stage: str, now: datetime) -> QuerySet[Entry]:
    """Entries whose active version has no run at this stage. A `pending` one may get another."""
    runs = Run.objects.filter(version=OuterRef("active_version"), tape__stage=stage)
    pending = _pending(now).filter(entry=OuterRef("pk"))
    return season.entries.exclude(Exists(runs)).annotate(pending=Exists(pending)).order_by("pk")


def readiness(season: Season, now: datetime) -> Readiness:
    """Sort the entries with no live run into ready and undecided. The rest do not go live.

    An upload received in time is waited for, however long we take to try it and shake it down,
    and while its team may confirm it. The run then starts from the tape's first second, so the
    wait costs its builder nothing.
    """
    has_shakedown = season.tapes.filter(stage=Stage.SHAKEDOWN).exists()
    passed, failed = _shakedown_verdicts(season) if has_shakedown else (set(), set())
    result = Readiness([], [])
    for entry in without_run(season, Stage.LIVE, now):
        version = entry.active_version_id
        if entry.pending:  # type: ignore[attr-defined]
            result.undecided.append(entry)
        elif version is not None and version not in failed:
            cleared = not has_shakedown or version in passed
            (result.ready if cleared else result.undecided).append(entry)
    return result


def _shakedown_verdicts(season: Season) -> tuple[set[int], set[int]]:
    runs = Run.objects.filter(tape__season=season, tape__stage=Stage.SHAKEDOWN)
    replays = ShakedownReplay.objects.filter(run__in=runs, finished_at__isnull=False)
    whole = replays.filter(run__status=Run.Status.FINISHED, last_ts=F("run__tape__last_ts"))
    stopped = runs.filter(status=Run.Status.DISQUALIFIED, stopped_by__reinstated_at=None)
    passed = {*whole.values_list("run__version", flat=True)}
    failed = {
        *stopped.values_list("version", flat=True),
        *replays.exclude(reason="").values_list("run__version", flat=True),
    }
    return passed - failed, failed
