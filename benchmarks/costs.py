"""What one bot can cost the platform: journal, the host's memory, and the workers' time."""

import argparse
import contextlib
import io
import resource
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

from benchmarks import crowd  # noqa: F401  (sets Django up in a folder of its own)

# isort: split

from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from arena.engine.run import Run as Engine
from arena.models import Checkpoint, Run
from arena.runs.claims import claim_group
from arena.runs.execution.group import RunGroup
from arena.runs.schedule import schedule_runs
from arena.sandbox.player import SandboxedBot
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from arena.tape_store.chunks import StoredTape
from seasons.rules import DAY, Rules
from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.arena.runs.support import drifting_tape, entered, trader
from tests.support.chaos import FLOODER
from tests.support.deployment import deployed
from tests.support.players import Scripted, Seated
from tests.support.rows import make_season
from tests.support.waiting import wait_for
from zorlek.site.jobs.dispatch import start_due_work

HOARDER = """
import random
class Hoarder:
    def __init__(self): self.noise = random.randbytes(31 << 20)
    def on_tick(self, state): pass
"""
WAITER = """
import threading
class Waiter:
    def on_tick(self, state): threading.Event().wait(0.9)
"""


def replies() -> None:
    tape, rules = drifting_tape(600), Rules()
    with SandboxedBot(load(zip_files({"bot.py": FLOODER})), "", rules) as bot:
        run = Engine(tape, rules, 1, bot)
        run.advance(tape.first_ts + 99)  # spends its saved reply budget
        run.take()
        run.advance(tape.last_ts)
    if run.summary().lost or run.status != "finished":
        raise SystemExit(f"The bot did not do all its work: {run.summary()}")
    size = len(run.take().journal) / 500
    print(
        f"A flood of offers: {size:,.0f} bytes of journal a call, {size * DAY / 1e6:,.0f} MB a day."
    )


def bars() -> None:
    quote = {"bid": 0.4, "ask": 0.42}
    tape = tape_of(
        {"ts": ts, "market_id": f"m{n}"} | quote for ts in range(1_001) for n in range(100)
    )
    run = Engine(tape, Rules(), 0, Seated(lambda: Scripted({}, 1_000)))
    run.advance(tape.last_ts)
    for names in (list(tape.markets)[:1], list(tape.markets)):
        feed = run.driver.opening(run.ts)["bars"]
        tracemalloc.start()
        for start in range(0, len(names), 25):
            feed(run.ts, [names[start : start + 25], 1, 1_000, 1])
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        print(f"1,000 bars of {len(names)} of 100 markets: {held / 1e6:.1f} MB in the host.")


def saving() -> None:
    """As at midnight, when every bot of a host saves at once, each from its own thread."""
    season = make_season("saving", format="arena")
    attach_tape(season, drifting_tape())
    for number in range(10):
        entered(season, f"Hoarder {number}", HOARDER)
    schedule_runs(season.live_starts)
    run, lock = Run.objects.filter(entry__season=season).earliest("pk"), threading.Lock()

    def in_turn(work):
        with lock:
            return work()

    with (
        ThreadPoolExecutor(10) as threads,
        RunGroup(claim_group(run), StoredTape(run.tape), via_db=in_turn, each=threads.map) as group,
    ):
        settings.CHECKPOINT_EVERY_S = 10**6
        group.step(run.tape.first_ts + 5)
        before = _peak_mb()
        group.checkpoint(force=True)
    saved = Checkpoint.objects.filter(size__gt=30 << 20).count()
    print(f"{saved} bots of 31 MB saved: the host's peak went from {before} to {_peak_mb()} MB.")
    Run.objects.update(status="paused")


def turns() -> None:
    """Three bots that wait 0.9 s a call hold three workers, and then a quick run is queued."""
    now, runs = timezone.now(), Run.objects.filter(entry__season__feed="practice")

    def queue(slug: str, seconds: int, *sources: str) -> None:
        season = make_season(slug, feed="practice", opens=now - timedelta(hours=1))
        attach_tape(season, drifting_tape(seconds))
        for number, source in enumerate(sources):
            entered(season, f"{slug} {number}", source)
        start_due_work()

    folder = Path(settings.DATA_DIR)
    with (
        contextlib.redirect_stdout(io.StringIO()),
        deployed(folder, "--only", "long", ZORLEK_LONG_WORKERS="3"),
    ):
        queue("slow", 10_000, WAITER, WAITER, WAITER)
        wait_for(lambda: runs.exclude(reached_ts=None).count() == 3, "the slow runs")
        queue("quick", 300, trader())
        started = time.monotonic()
        wait_for(runs.filter(status="finished").exists, "the quick run")
        waited = time.monotonic() - started
    print(f"A quick run behind three slow ones had finished after {waited:.0f} s.")


def _peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parts = {part.__name__: part for part in (saving, replies, bars, turns)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if {"saving", "turns"} & set(options.only):
        call_command("migrate", verbosity=0)
    for name in options.only:
        parts[name]()


if __name__ == "__main__":
    main()
