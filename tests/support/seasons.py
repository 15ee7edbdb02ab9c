from datetime import timedelta

import pytest
from django.utils import timezone

from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from seasons.rules import Rules


@pytest.fixture
def opened():
    """Makes a season from a preset, whose window opened `days` ago."""

    def make(preset, days=1, **fields):
        opens = timezone.now().replace(microsecond=0) - timedelta(days)
        if "settings" in fields:
            fields["settings"] = Rules.parse(fields["settings"]).to_json()
        season = PRESETS[preset].season(opens, **{"slug": preset, "name": preset.title()} | fields)
        season.save()
        return season

    return make


@pytest.fixture
def practice(opened):
    season = opened("practice", settings={"min_trading_days": 2})
    attach_tape(season, simulate(3, markets=2, pace=120))
    season.refresh_from_db()
    return season
