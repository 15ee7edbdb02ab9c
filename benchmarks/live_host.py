"""Every-second bots on a live tape: how far behind the feed, how much memory, and a recovery.

A real host follows a simulated 10-market tape that is sealed every ten seconds of real time, on
PostgreSQL. The bots are the idle, crossover and maker workloads in turn, and one more that waits
through most of each second. Then the host is killed, and another recovers every bot by replay.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks import crowd  # noqa: F401  (sets Django up in a folder of its own)

# isort: split
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs.schedule import schedule_runs
from arena.tape.simulator import simulate
from arena.tape.slices import join
from arena.tape_store.chunks import seal
from benchmarks.engine import BOTS, WORKLOADS
from seasons.models import Market
from seasons.rules import DAY
from submissions.checks.zips import zip_files
from submissions.models import Entry
from tests.support.deployment import descendants, environment_for
from tests.support.postgres import Postgres, connected_to, programs_folder
from tests.support.rows import make_entry, make_season
from zorlek.lib import store
from zorlek.lib.leases import claim

CHUNK = 10
SLOW = """
import threading

class Slow:
    def on_tick(self, state):
        if state.ts >= {since}:
            threading.Event().wait(0.8)
"""


class Feed:
    """Seals the tape as the recorder would."""

    def __init__(self, history: int) -> None:
        first_ts = int(time.time()) - history
        source = simulate((history + 4 * 3600) / DAY, 10, start=first_ts, pace=1)
        self.rows = join(list(source.blocks()))
        starts = datetime.fromtimestamp(first_ts, UTC)
        self.season = make_season(opens=starts - timedelta(days=21))
        for market_id in source.markets:
            Market.objects.create(season=self.season, market_id=market_id)
        self.sealed_ts = first_ts - 1
        span = {"first_ts": first_ts, "last_ts": source.last_ts, "sealed_ts": self.sealed_ts}
        tape = Tape.objects.create(season=self.season, **span)
        self.lease = claim(Tape.objects.all(), tape.pk, timezone.now(), timedelta(days=1))
        self.keep_up()

    def keep_up(self) -> None:
        while time.time() >= self.sealed_ts + CHUNK + 1:
            seal(self.lease, self.rows.between(self.sealed_ts + 1, self.sealed_ts + CHUNK))
            self.sealed_ts += CHUNK

    def watch(self, done: Callable[[], bool]) -> float:
        started = time.monotonic()
        while not done():
            self.keep_up()
            time.sleep(0.1)
        return time.monotonic() - started


def enter(feed: Feed, name: str, source: str) -> Entry:
    entry = make_entry(feed.season, name)
    entry.active_version = entry.versions.create(
        sha256=name,
        package=store.put("packages", zip_files({"bot.py": source}), ".zip"),
        uploaded_by=entry.bot.owner,
        received_at=entry.created_at,
        status="accepted",
    )
    entry.save()
    return entry


def megabytes(pids: list[int]) -> float:
    """Proportional set size, which counts a shared page once."""
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.partition("Pss:")[2].split()[0]) for text in texts) / 1024


def cpu_seconds(pids: list[int]) -> float:
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split() for pid in pids)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def measure(options: argparse.Namespace, start_host: Callable[[], subprocess.Popen]) -> None:
    feed = Feed(options.history)
    for number in range(options.bots):
        workload = BOTS / f"{WORKLOADS[number % len(WORKLOADS)]}.py"
        enter(feed, f"bot-{number}", workload.read_text())
    slow = enter(feed, "slow", SLOW.format(since=feed.sealed_ts))
    schedule_runs(feed.season.live_starts)
    runs = Run.objects.exclude(entry=slow)

    def caught_up() -> bool:
        return runs.filter(reached_ts__gte=feed.sealed_ts).count() == options.bots

    hosts = [start_host() for _ in range(options.hosts)]
    print(f"{options.bots} bots started and caught up in {feed.watch(caught_up):.0f} s")
    pids = [host.pid for host in hosts]
    sandboxes = [each for pid in pids for each in descendants(pid)]

    lags, used = [], np.array([cpu_seconds(pids), cpu_seconds(sandboxes)])
    ends = time.monotonic() + options.seconds

    def sampled() -> bool:
        oldest = runs.order_by("reached_ts").values_list("reached_ts", flat=True)[0]
        lags.append(time.time() - (oldest + 1))
        return time.monotonic() > ends

    elapsed = feed.watch(sampled)
    host_cpu, bots_cpu = ([cpu_seconds(pids), cpu_seconds(sandboxes)] - used) / elapsed
    print(f"behind the feed, for the last of the bots: {max(lags):.1f} s at most, over", end=" ")
    print(f"{elapsed:.0f} s ({CHUNK} s of that is the chunk being recorded)")
    print(f"cores used: {host_cpu:.2f} by the hosts, {bots_cpu:.2f} by the bots")
    per_bot = megabytes(sandboxes) / (options.bots + 1)
    print(f"memory: {per_bot:.1f} MB a bot, and {megabytes(pids):.0f} MB for the hosts")

    for host in hosts:
        host.kill()
        host.wait()
    replayed = sum(runs.values_list("calls", flat=True))
    wait = feed.watch(lambda: not runs.filter(lease_until__gt=timezone.now()).exists())
    for _ in hosts:
        start_host()
    recovery = feed.watch(lambda: not runs.filter(attempt=1).exists() and caught_up())
    print(f"recovery: {wait:.0f} s for the leases to run out, then {recovery:.0f} s", end=" ")
    print(f"to build every bot, replay {replayed:,} calls and catch up")
    lost = sum(Run.objects.values_list("lost", flat=True))
    print(f"calls lost: {lost}; runs not running: {Run.objects.exclude(status='running').count()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=200)
    parser.add_argument("--hosts", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=120, help="how long to watch the lag")
    parser.add_argument("--history", type=int, default=3600, help="seconds of tape already sealed")
    options = parser.parse_args()
    programs = programs_folder() or sys.exit("This benchmark needs PostgreSQL's server installed.")
    with ExitStack() as stack:
        postgres = Postgres(programs, durable=True)
        stack.callback(postgres.remove)
        url = postgres.new_database()
        stack.enter_context(connected_to(url))
        call_command("prepare")

        def start_host() -> subprocess.Popen:
            command = [sys.executable, "-m", "django", "host_runs", "--settings=zorlek.settings"]
            environment = environment_for(settings.DATA_DIR, DATABASE_URL=url)
            host = stack.enter_context(subprocess.Popen(command, env=environment))
            stack.callback(host.kill)
            return host

        measure(options, start_host)


if __name__ == "__main__":
    main()
