"""The demo's practice season, which a visitor can enter."""

from datetime import datetime, timedelta

from arena.tape.block import TapeSource
from arena.tape_store.attachment import attach_tape
from seasons.models import Season
from seasons.presets import PRESETS
from submissions.starters import STARTERS
from zorlek.site.demo.entrants import enter_bot, run_season


def build(now: datetime, tape: TapeSource) -> Season:
    season = PRESETS["practice"].season(
        now - timedelta(hours=1),
        slug="practice",
        name="Practice",
        description="Upload a bot and it runs at once, on the same tape as the starter bots.",
        seed=0,  # the default of `zorlek backtest`, which then gives the same journal
    )
    season.save()
    attach_tape(season, tape)
    for starter in STARTERS.values():
        if not starter.desk:
            enter_bot(season, starter.title, starter.package(), now)
    run_season(season, now)
    return season
