"""The Feedback board: each entry's active version on the public tape. It decides nothing."""

from dataclasses import dataclass

from django.db.models import F, QuerySet

from arena.models import Run
from ratings.boards.ranking import disqualified
from ratings.scoring import composite
from seasons.models import Season, Stage
from seasons.rules import micros


@dataclass
class Row:
    run: Run
    score: composite.Score | None  # None unless the run reached the tape's end
    rank: int | None = None


def runs_of(season: Season) -> QuerySet[Run]:
    runs = Run.objects.filter(tape__season=season, tape__stage=Stage.FEEDBACK)
    return runs.select_related("entry__bot").defer("log")


def score_of(run: Run, season: Season) -> composite.Score | None:
    finished = run.status == Run.Status.FINISHED
    return composite.score(micros(season.rules.starting_cash), run.closes) if finished else None


def board(season: Season) -> list[Row]:
    """Best first. A public tape may be short, so a rank here needs no number of trading days."""
    active = runs_of(season).filter(version=F("entry__active_version"), entry__withdrawn_at=None)
    runs = active.order_by("entry__bot__slug")
    out = disqualified(season)
    rows = [Row(run, score_of(run, season)) for run in runs if run.entry_id not in out]
    rows.sort(key=lambda row: (row.score is None, row.score.order if row.score else ()))
    first_with: dict[tuple[float, ...], int] = {}
    contenders = (row for row in rows if not row.run.entry.is_baseline)
    for position, row in enumerate(contenders, 1):
        if row.score:
            row.rank = first_with.setdefault(row.score.order, position)
    return rows
