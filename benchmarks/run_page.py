"""What a run's chart data takes up, and what the pages cost, on a tape of thousands of markets.

The bot trades every market of a simulated rolling tape, on SQLite.
"""

import argparse
import json
import math
import time
from datetime import timedelta

from benchmarks.long_season import report

# isort: split
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from arena.models import Run
from arena.tape.simulated_series import simulate_rolling
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from zorlek.site.demo.entrants import enter_bot, run_season
from zorlek.site.models import MarketChart, RunChart
from zorlek.site.prices import refresh_prices
from zorlek.site.runs.chart_cache import refresh_charts

MARKETS_A_DAY = 48
BOT = """
from zorlek.sdk import Order

class Everything:
    tick_interval = 4 * 3600

    def on_tick(self, state):
        names = [name for name, tick in state.ticks.items() if tick.payout is None]
        return [
            Order.buy(name, state.rng.randint(5, 20), outcome=state.rng.choice(["yes", "no"]))
            for name in state.rng.sample(names, min(len(names), 50))
        ]
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markets", type=int, default=5_000)
    days = math.ceil(parser.parse_args().markets / MARKETS_A_DAY)
    call_command("migrate", verbosity=0)
    now = timezone.now()
    season = PRESETS["practice"].season(now - timedelta(hours=1), slug="s", name="S")
    season.save()
    attach_tape(season, simulate_rolling(days))
    enter_bot(season, "Everything", zip_files({"bot.py": BOT}), now)
    run_season(season, now)
    run = Run.objects.get()

    report("Drawing the tape's prices, once", refresh_prices, 1)
    report("Drawing the run's charts, once", refresh_charts, 1)
    chart = RunChart.objects.get()
    size = len(chart.data) + len(json.dumps(chart.markets))
    histories = MarketChart.objects.values_list("history", flat=True)
    print(f"{season.markets.count():,} markets, {len(chart.markets):,} traded, {run.fills:,} fills")
    print(f"Stored for the run: {size / 1e6:.2f} MB")
    print(f"Stored for the tape: {sum(len(json.dumps(each)) for each in histories) / 1e6:.1f} MB")

    client, market = Client(SERVER_NAME="localhost"), season.markets.latest("pk").pk
    day = time.strftime("%Y-%m-%d", time.gmtime(run.tape.last_ts))
    paths = [run.get_absolute_url(), f"{run.get_absolute_url()}?day={day}", "/seasons/s/"]
    lists = ("", "?q=a", "events/", "series/", f"{market}/", f"{market}/event/")
    for path in (*paths, *(f"/seasons/s/markets/{each}" for each in lists)):
        assert client.get(path).status_code == 200, path
        report(path, lambda: client.get(path))  # noqa: B023


if __name__ == "__main__":
    main()
