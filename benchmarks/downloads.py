"""What a busy run costs to download and to screen, the first time and after that."""

import argparse

from benchmarks import crowd
from benchmarks.long_season import report

# isort: split
from pathlib import Path

from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from arena.models import Run
from arena.runs.screening import screen_season_runs
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from zorlek.site.demo.entrants import enter_bot, run_season
from zorlek.site.runs.downloads import build_downloads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=3)
    days, now = parser.parse_args().days, timezone.now()
    call_command("migrate", verbosity=0)
    season = PRESETS["practice"].season(now, slug="practice", name="Practice")
    season.save()
    attach_tape(season, simulate(days, 10, start=crowd.FIRST_TS, pace=1))
    maker = Path(__file__).with_name("bots").joinpath("maker.py").read_text()
    enter_bot(season, "Maker", zip_files({"bot.py": maker}), now)
    run_season(season, now)
    run, client = Run.objects.get(), Client(SERVER_NAME="localhost")
    print(
        f"{days} days of the maker: {run.fills:,} fills, {run.journal_size / 1e6:.0f} MB of journal"
    )

    report("The job that builds both files", build_downloads, 1)
    for name in ("fills.csv", "bundle.zip"):
        report(name, lambda: client.get(f"/runs/{run.pk}/{name}").getvalue())  # noqa: B023
    for name in ("Screening, the first time", "Screening again"):
        report(name, lambda: screen_season_runs(season, now), 1)


if __name__ == "__main__":
    main()
