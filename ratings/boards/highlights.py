"""The best of the latest 24 hours. Baselines and disqualified bots take no part."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.db.models import Count, QuerySet
from django.db.models.functions import Abs

from ratings.models import Board, Highlight, Match, Slice, Standing
from ratings.scoring.edge import LOSS, WIN
from seasons.models import Season
from seasons.rules import DAY

Kind = Highlight.Kind


def build(season: Season, standings: list[Standing], end: int) -> Iterator[Highlight]:
    out = {row.entry_id for row in standings if row.status in Standing.NOT_COMPETING}
    recent = season.matches.filter(score__isnull=False, ts__gt=end - DAY, ts__lte=end)

    def best(kind: Kind, values: Iterable[tuple[int, float | None]]) -> Iterator[Highlight]:
        eligible = [(value, -entry) for entry, value in values if entry not in out and value]
        value, earliest = max(eligible, default=(0, 0))
        if value > 0:
            yield Highlight(kind=kind, entry_id=-earliest, value=value)

    day = [row for row in standings if row.slice == Slice.DAY]
    rated = [row for row in standings if row.board == Board.RATING]
    yield from best(Kind.PNL, ((row.entry_id, row.pnl) for row in day))
    yield from _best_edge(recent, out)
    yield from best(Kind.GAIN, ((row.entry_id, row.change) for row in rated))
    yield from best(Kind.MATCHES, _played(recent).items())


def _best_edge(matches: QuerySet[Match], out: set[int]) -> Iterator[Highlight]:
    won = matches.filter(score=WIN).exclude(entry__in=out)
    lost = matches.filter(score=LOSS).exclude(opponent__in=out)
    if match := (won | lost).order_by(Abs("edge").desc(), "ts", "pk").first():
        winner = match.entry_id if match.score == WIN else match.opponent_id
        yield Highlight(kind=Kind.EDGE, entry_id=winner, value=match.margin or 0, trade_id=match.pk)


def _played(matches: QuerySet[Match]) -> Counter[int]:
    played: Counter[int] = Counter()
    for side in ("entry", "opponent"):
        played.update(dict(matches.values_list(side).annotate(count=Count("*"))))
    return played
