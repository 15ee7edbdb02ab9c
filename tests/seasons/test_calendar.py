from datetime import timedelta

import pytest

from seasons import calendar
from seasons.presets import PRESETS
from tests.support.rows import OPENS


@pytest.mark.parametrize(
    ("preset", "labels"),
    [
        ("tournament", ["Submission window", "Shakedown", "Live", "Audit and appeals", "Ended"]),
        ("class", ["Submission window", "Running", "Audit and appeals", "Ended"]),
        ("chain", ["Registration", "Live", "Audit and appeals", "Ended"]),
        ("practice", ["Open", "Ended"]),
    ],
)
def test_a_season_shows_only_the_steps_that_it_has(preset, labels):
    assert [step.label for step in calendar.steps(PRESETS[preset].season(OPENS))[1:]] == labels


@pytest.mark.parametrize("preset", PRESETS)
def test_the_step_shown_is_the_phase_that_deadlines_use(db, preset):
    season = PRESETS[preset].season(OPENS, name="Season", slug="season")
    season.full_clean()
    season.save()
    for step in calendar.steps(season)[1:]:
        for now in (step.starts - timedelta(seconds=1), step.starts):
            assert calendar.current_step(season, now).phase == season.phase(now)


def test_a_live_season_lasts_14_7_90_and_7_days():
    steps = calendar.steps(PRESETS["arena"].season(OPENS))[1:-1]
    assert [(step.ends - step.starts).days for step in steps] == [14, 7, 90, 7]
