"""The demo's arena: the negotiating starter bots, each tuned to another level of skill."""

from datetime import datetime, timedelta

from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from seasons.rules import DAY
from submissions.starters import STARTERS
from zorlek.site.demo.entrants import enter_bot, run_season

DAYS = 31
PACE = {"tick_interval": 1800, "pause": 6 * 3600}
# `error` is how far off a bot's idea of the fair price is. The last two trade too seldom to rank.
BOTS: dict[str, tuple[str, dict[str, float]]] = {
    "Lost Tourist": ("tourist", {"error": 0.12, "generosity": 0.05}),
    "Tourist": ("tourist", {}),
    "Day Tripper": ("tourist", {"error": 0.025}),
    "Frugal Tourist": ("tourist", {"error": 0.012, "generosity": 0}),
    "Hasty Haggler": ("haggler", {"error": 0.03}),
    "Keen Haggler": ("haggler", {"error": 0.015}),
    "Haggler": ("haggler", {}),
    "Sharp Haggler": ("haggler", {"error": 0.004}),
    "Junior Dealer": ("dealer", {"error": 0.012}),
    "Dealer": ("dealer", {"error": 0.005, "margin": 0.012}),
    "Patient Dealer": ("dealer", {"margin": 0.02}),
    "Aloof Dealer": ("dealer", {"margin": 0.09, "pause": 4 * DAY}),
    "Window Shopper": ("haggler", {"lot": 5, "stock": 5, "pause": 4 * DAY}),
}


def build(now: datetime) -> None:
    # Just closed, because a recorded season's tape and charts are hidden until then.
    season = PRESETS["class-arena"].season(
        now - timedelta(days=15, hours=1),
        slug="arena",
        name="Desk Arena",
        description="Bots of unequal skill haggle with each other, and each deal is a rated match.",
        seed=0,
    )
    season.save()
    attach_tape(season, simulate(DAYS, pace=120))
    for name, (starter, settings) in BOTS.items():
        enter_bot(season, name, STARTERS[starter].package(**PACE | settings), season.window_opens)
    run_season(season, season.closes)
