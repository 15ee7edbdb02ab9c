"""What each of an entry's versions scored, as far as its team may know."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from arena.access import runs_of
from arena.models import Run
from ratings.scoring.composite import score
from seasons.models import Stage
from seasons.rules import micros
from submissions.models import Entry, Version


class VersionResult(NamedTuple):
    run: Run
    score: float | None  # None until the run has a score that means something

    @property
    def is_disqualified(self) -> bool:
        return self.run.status == Run.Status.DISQUALIFIED


def with_results(
    entry: Entry, versions: Iterable[Version], now: datetime
) -> list[tuple[Version, VersionResult | None]]:
    """Each version with its run on the live tape, or else on the feedback or shakedown tape."""
    versions = list(versions)
    runs = runs_of(entry.season, now).filter(version__in=versions, tape__stage__in=Stage.values)
    live_last = sorted(runs, key=lambda run: run.tape.stage == Stage.LIVE)
    by_version = {run.version_id: run for run in live_last}
    cash = micros(entry.season.rules.starting_cash)

    def result(run: Run) -> VersionResult:
        has_result = run.reached_ts == run.tape.last_ts or (run.counts and bool(run.closes))
        is_scored = has_result and not run.is_disqualified
        return VersionResult(run, score(cash, run.closes).total if is_scored else None)

    return [(v, result(by_version[v.pk]) if v.pk in by_version else None) for v in versions]
