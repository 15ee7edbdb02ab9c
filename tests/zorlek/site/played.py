"""A finished run, entered and played as a builder's is."""

from datetime import timedelta

from django.utils import timezone

from arena.models import Run
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from tests.support.once import shared
from zorlek.site.demo.entrants import enter_bot, run_season

BUSY = """
from zorlek.sdk import Order

class Busy:
    tick_interval = 1800

    def on_tick(self, state):
        print("<script>alert('private')</script>")
        outcome = state.rng.choice(["yes", "no"])
        return [Order.buy(name, 5, outcome=outcome) for name in state.ticks]
"""


@shared
def finished_run(preset="practice", days=3):
    opens = timezone.now() - timedelta(days=14, hours=1)
    season = PRESETS[preset].season(opens, slug="s", name="S")
    season.save()
    attach_tape(season, simulate(days, 2, pace=300))
    enter_bot(season, "<b>Busy</b>", zip_files({"bot.py": BUSY}), opens)
    run_season(season, timezone.now())
    return Run.objects.get()
