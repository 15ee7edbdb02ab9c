"""The usual kinds of season, so that a maintainer need only name one and say when it opens."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any

from seasons.feeds import Feed
from seasons.formats import Format
from seasons.models import Season
from seasons.rules import Rules

CALENDAR = ("window_opens", "window_closes", "live_starts", "closes", "appeals_close")


@dataclass(frozen=True)
class Preset:
    label: str
    format: Format
    feed: Feed
    days: tuple[float, float, float, float]  # window, shakedown, live, appeals
    rules: dict[str, float] = field(default_factory=dict)
    forward: bool = False
    rolling: bool = False  # the form asks for its series

    def season(self, opens: datetime, **fields: object) -> Season:
        """Build an unsaved season from this preset."""
        instants = [opens + timedelta(days) for days in accumulate((0, *self.days))]
        chosen = {
            "format": self.format,
            "feed": self.feed,
            "forward": self.forward,
            "settings": Rules.parse(self.rules).to_json(),
            **dict(zip(CALENDAR, instants, strict=True)),
        }
        return Season(**chosen | fields)


PRESETS = {
    "practice": Preset(
        "Practice: open for a year on a public tape, and each upload runs at once",
        Format.TOURNAMENT,
        Feed.PRACTICE,
        (365, 0, 0, 0),
    ),
    "tournament": Preset(
        "Live tournament: 14 days to submit, 7 of shakedown, 90 live on Polymarket",
        Format.TOURNAMENT,
        Feed.LIVE,
        (14, 7, 90, 7),
    ),
    "arena": Preset(
        "Live arena: the same, and bots also trade with each other for a rating",
        Format.ARENA,
        Feed.LIVE,
        (14, 7, 90, 7),
    ),
    "class": Preset(
        "Class: 14 days to submit, then one run on a hidden tape",
        Format.TOURNAMENT,
        Feed.RECORDED,
        (14, 0, 1, 7),
    ),
    "class-arena": Preset(
        "Class arena: the same, with the desk and a rating",
        Format.ARENA,
        Feed.RECORDED,
        (14, 0, 1, 7),
    ),
    "forward": Preset(
        "Forward: 14 days to submit, then 35 on prices that do not exist yet, fetched daily",
        Format.TOURNAMENT,
        Feed.RECORDED,
        (14, 0, 35, 7),
        forward=True,
    ),
    "hackathon": Preset(
        "Hackathon: 2 days to submit, a hidden tape of any length, 1 day for appeals",
        Format.TOURNAMENT,
        Feed.RECORDED,
        (2, 0, 1 / 24, 1),
        {"min_trading_days": 0},
    ),
    "chain": Preset(
        "Chain: 14 days to register, then 90 live on Algorand",
        Format.CHAIN,
        Feed.LIVE,
        (14, 0, 90, 7),
    ),
}


def _rolling(like: str, label: str, **changes: Any) -> Preset:
    return replace(PRESETS[like], label=label, rolling=True, **changes)


PRESETS |= {
    "rolling": _rolling(
        "tournament", "Rolling live tournament: 14 days to submit, 7 of shakedown, 90 live"
    ),
    "rolling-arena": _rolling("arena", "Rolling live arena: the same, with the desk and a rating"),
    "rolling-forward": _rolling(
        "forward", "Rolling forward: 14 days to submit, then 35 on prices that are fetched daily"
    ),
    "rolling-forward-arena": _rolling(
        "forward",
        "Rolling forward arena: the same, with the desk and a rating",
        format=Format.ARENA,
    ),
    "rolling-class": _rolling(
        "class", "Rolling class: 14 days to submit, then one run on a hidden month of the series"
    ),
    "rolling-practice": _rolling(
        "practice", "Rolling practice: open for a year, on the last month of the series"
    ),
}
