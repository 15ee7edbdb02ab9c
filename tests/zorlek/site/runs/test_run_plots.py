from datetime import timedelta

import pytest
from django.utils import timezone

from arena.models import Run
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from tests.support.rows import make_user
from zorlek.site.demo.entrants import enter_bot, run_season

pytestmark = pytest.mark.sandbox

PLOTTER = """
class Plotter:
    tick_interval = 3600

    def on_tick(self, state):
        print("thinking")
        state.plot("<i>secret signal", len(state.bars(min(state.ticks), 3600, 99)))
"""


@pytest.mark.django_db
@pytest.mark.parametrize(("preset", "tape_is_public"), [("practice", True), ("class", False)])
def test_only_the_team_sees_its_plots_and_only_once_the_tape_is_public(
    client, preset, tape_is_public
):
    opens = timezone.now() - timedelta(days=14, hours=1)
    season = PRESETS[preset].season(opens, slug="s", name="S")
    season.save()
    attach_tape(season, simulate(0.25, 1, seed=2**100 + 12345, pace=300))
    enter_bot(season, "Plotter", zip_files({"bot.py": PLOTTER}), opens)
    run_season(season, timezone.now())
    run = Run.objects.get()
    assert run.plots["<i>secret signal"]["values"] == [0, 1, 2, 3, 4, 5]
    assert run.log.startswith("[2026-01-01 00:00:00] thinking\n")

    client.force_login(make_user("rival"))
    assert "secret signal" not in client.get(run.get_absolute_url()).text
    client.force_login(run.entry.bot.owner)
    page = client.get(run.get_absolute_url()).text
    assert ("&lt;i&gt;secret signal" in page) is tape_is_public
    assert "<i>secret" not in page
