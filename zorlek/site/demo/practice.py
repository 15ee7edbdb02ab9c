"""The demo's two practice seasons, which a visitor can enter."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from arena.tape.block import TapeSource
from arena.tape.files import open_tape
from arena.tape_store.attachment import attach_tape
from seasons.models import Season
from seasons.presets import PRESETS
from seasons.rules import Rules
from submissions.starters import STARTERS
from zorlek.site.demo.entrants import enter_bot, run_season


def build(now: datetime, tape: TapeSource) -> None:
    """It opens first, which makes it the one that the home page leads to."""
    season = PRESETS["practice"].season(
        now - timedelta(hours=2),
        slug="practice",
        name="Practice",
        description="Upload a bot and it runs at once, on the same tape as the starter bots.",
    )
    _play(season, tape, _starters_for(tape), now)


def build_sample(now: datetime) -> None:
    season = PRESETS["practice"].season(
        now - timedelta(hours=1),
        slug="sample",
        name="Bitcoin Sprint",
        description="Five real hours of 15-minute Bitcoin markets: too few to show skill.",
        settings=Rules.parse({"min_trading_days": 0}).to_json(),
    )
    _play(season, open_tape("sample"), ("dip", "maker"), now)


def _starters_for(tape: TapeSource) -> list[str]:
    """A few that can trade on this tape. Only a few, since the demo waits for their runs."""
    wanted = {
        "forecaster": "forecast" in tape.signals.names,
        "arbitrageur": any(market.exclusive for market in tape.markets.values()),
        "dip": True,
        "favourite": True,
    }
    return [name for name, fits in wanted.items() if fits]


def _play(season: Season, tape: TapeSource, starters: Iterable[str], now: datetime) -> None:
    season.seed = 0  # the default of `zorlek backtest`, which then gives the same journal
    season.save()
    attach_tape(season, tape)
    for name in starters:
        enter_bot(season, STARTERS[name].title, STARTERS[name].package(), now)
    run_season(season, now)
