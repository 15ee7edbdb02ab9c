"""How long a recorded or practice season's runs are expected to take."""

from typing import NamedTuple

from django.db.models import Count, Sum

from arena.projection import TapeSize
from seasons.models import Season, Stage


class Total(NamedTuple):
    seconds: float  # on one worker
    bots: int
    unknown: int  # bots that were tried before the season had its tape


def tape_size(season: Season) -> TapeSize | None:
    """None while there is no tape, or no limit to project against."""
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    if tape is None or not season.is_given_a_tape:
        return None
    groups = season.markets.filter(stage=Stage.LIVE).order_by().values("series")
    # A series has about as many markets open as end together.
    open_markets = sum(
        group["markets"] // max(group["ends"], 1) if group["series"] else group["markets"]
        for group in groups.annotate(markets=Count("pk"), ends=Count("end_ts", distinct=True))
    )
    return TapeSize(tape.last_ts - tape.first_ts + 1, open_markets, tape.step)


def total(season: Season) -> Total:
    """For every entry's active version, as their trials projected."""
    seconds = "active_version__projected_seconds"
    entries = season.entries.current().exclude(active_version=None)
    found = entries.aggregate(seconds=Sum(seconds), known=Count(seconds), bots=Count("pk"))
    return Total(found["seconds"] or 0, found["known"], found["bots"] - found["known"])
