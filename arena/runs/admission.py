"""Which entries get a run that counts, and which must be waited for."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from arena.models import Run, ShakedownReplay
from arena.runs.queue import UNTRIED
from seasons.models import Season, Stage
from submissions.models import Entry, Version


class Admission(NamedTuple):
    ready: list[Entry]
    undecided: list[Entry]


def without_run(season: Season, stage: str) -> QuerySet[Entry]:
    """Entries whose active version has no run at this stage, each with whether it is `untried`."""
    runs = Run.objects.filter(version=OuterRef("active_version"), tape__phase=stage)
    untried = Version.objects.filter(entry=OuterRef("pk"), status__in=UNTRIED)
    return season.entries.exclude(Exists(runs)).annotate(untried=Exists(untried)).order_by("pk")


def admission(season: Season) -> Admission:
    """Of the entries with no live run. One that is in neither list does not go live.

    An upload received in time is waited for, however long we take to try it and shake it down.
    The run then starts from the tape's first second, so the wait costs its builder nothing.
    """
    has_shakedown = season.tapes.filter(phase=Stage.SHAKEDOWN).exists()
    passed, failed = _shakedown_verdicts(season) if has_shakedown else (set(), set())
    result = Admission([], [])
    for entry in without_run(season, Stage.LIVE):
        version = entry.active_version_id
        if entry.untried:  # type: ignore[attr-defined]
            result.undecided.append(entry)
        elif version is not None and version not in failed:
            cleared = not has_shakedown or version in passed
            (result.ready if cleared else result.undecided).append(entry)
    return result


def _shakedown_verdicts(season: Season) -> tuple[set[int], set[int]]:
    runs = Run.objects.filter(tape__season=season, tape__phase=Stage.SHAKEDOWN)
    replays = ShakedownReplay.objects.filter(run__in=runs, finished_at__isnull=False)
    whole = replays.filter(run__status=Run.Status.FINISHED, last_ts=F("run__tape__last_ts"))
    stopped = runs.filter(status=Run.Status.DISQUALIFIED, stopped_by__reinstated_at=None)
    passed = {*whole.values_list("run__version", flat=True)}
    failed = {
        *stopped.values_list("version", flat=True),
        *replays.exclude(reason="").values_list("run__version", flat=True),
    }
    return passed - failed, failed
