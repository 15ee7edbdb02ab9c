"""How long a host takes to bring its bots back late in a season.

`age` really runs one bot of each kind to the given day of a simulated 10-market tape, as a live
season does, and stops it just before its next checkpoint, which is the worst moment to crash.
`restart` then copies the rows of one such run, and times a real host until every copy has been
recovered and has caught up. The arena is one desk, not copied, where a bot sleeps 0.9 s in every
call. Both steps keep their SQLite database and store in `--folder`.
"""

# ruff: noqa: E402

import argparse
import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("step", choices=("age", "restart"))
parser.add_argument("kinds", nargs="+", help="idle, crossover, maker, pandas or arena")
parser.add_argument("--folder", type=Path, required=True)
parser.add_argument("--day", type=float, default=89)
parser.add_argument("--bots", type=int, default=200)
options = parser.parse_args()
for name in ("DATABASE_URL", "ZORLEK_STORE_DIR"):
    os.environ.pop(name, None)
os.environ["ZORLEK_DATA_DIR"] = str(options.folder.resolve())
os.environ["DJANGO_SETTINGS_MODULE"] = "zorlek.settings"
django.setup()

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs.claims import claim_group, group_of, release_group
from arena.runs.execution.group import RunGroup
from arena.sandbox import runtimes
from arena.tape.simulator import simulate
from arena.tape_store.chunks import StoredTape, seal
from seasons.models import Market
from seasons.rules import DAY
from submissions.checks.zips import zip_files
from submissions.models import Flag, Version
from tests.support.deployment import descendants, environment_for
from tests.support.rows import make_entry, make_season
from zorlek.lib import store
from zorlek.lib.leases import claim
from zorlek.site.operations.store_mark import mark_new_store

BOTS = Path(__file__).with_name("bots")
FIRST_TS = 1_767_225_600
STEP = 60  # seconds of tape between commits, near the end
PINS = {"numpy": "2.2.6", "pandas": "2.2.3"}
# Its orders depend on a frame that it has added to since its first call.
PANDAS = """
import pandas as pd
from zorlek.sdk import Order

class Frames:
    tick_interval = 60
    frame = None

    def on_tick(self, state):
        mids = pd.DataFrame({name: [tick.mid] for name, tick in state.ticks.items()})
        self.frame = mids if self.frame is None else pd.concat([self.frame, mids]).tail(500)
        self.total = getattr(self, "total", 0) + self.frame.rolling(20).mean().iloc[-1].sum()
        if state.ts % 300 == 0:
            wildest = self.frame.std().fillna(0).idxmax()
            return [Order.buy(wildest, 1 + int(self.total) % 3, 0.01, key="k")]
"""
SLEEPER = """
import time

class Sleeper:
    def on_tick(self, state):
        time.sleep(0.9)
"""
QUOTER = """
from zorlek.sdk import Order

class Quoter:
    tick_interval = 60

    def on_tick(self, state):
        return [Order.offer(m, "buy", 1, tick.mid, key="k") for m, tick in state.ticks.items()]
"""


def season_tape() -> Tape:
    call_command("migrate", verbosity=0)
    mark_new_store()
    if tape := Tape.objects.first():
        return tape
    source = simulate(options.day + 4, 10, start=FIRST_TS, pace=1)
    season = make_season(opens=datetime.fromtimestamp(FIRST_TS, UTC) - timedelta(days=21))
    Market.objects.bulk_create(Market(season=season, market_id=name) for name in source.markets)
    span = {"first_ts": FIRST_TS, "last_ts": source.last_ts, "sealed_ts": FIRST_TS - 1}
    tape = Tape.objects.create(season=season, **span)
    lease = claim(Tape.objects.all(), tape.pk, timezone.now(), timedelta(days=1))
    for block in source.blocks():
        seal(lease, block)
    return Tape.objects.get()


def new_run(tape: Tape, name: str, desk: int | None = None, **version: object) -> Run:
    entry = make_entry(tape.season, name)
    entry.active_version = entry.versions.create(
        uploaded_by=entry.bot.owner, received_at=entry.created_at, status="accepted", **version
    )
    entry.save()
    fields = {"entry": entry, "version": entry.active_version, "created_at": entry.created_at}
    return Run.objects.create(tape=tape, seed=1, desk=desk, **fields)


def enter(tape: Tape, kind: str) -> None:
    sources = {"pandas": [PANDAS], "arena": [SLEEPER, *[QUOTER] * 3]}.get(kind)
    for number, source in enumerate(sources or [(BOTS / f"{kind}.py").read_text()]):
        name, desk = kind + "-rival" * number, 1 if kind == "arena" else None
        package = store.put("packages", zip_files({"bot.py": source}), ".zip")
        lock = runtimes.resolve(PINS) if kind == "pandas" else ""
        new_run(tape, name, desk, sha256=name, package=package, lock=lock)


def age(tape: Tape, kind: str) -> None:
    """It can be stopped and started again."""
    if not Run.objects.filter(entry__bot__name=kind).exists():
        enter(tape, kind)
    run = Run.objects.get(entry__bot__name=kind)
    group_of(run).update(lease_until=None, status="queued")
    claims, goal = claim_group(run), FIRST_TS + round(options.day * DAY)
    with RunGroup(claims, StoredTape(tape)) as group:
        while group.reached_ts < goal:
            group.step(goal)
        seen = [run.checkpoints.first().ts]
        while len(seen) < 3 or group.reached_ts < seen[-1] + 0.9 * (seen[-1] - seen[-2]):
            group.step(group.reached_ts + STEP * (1 if kind == "maker" else 10))
            if (ts := run.checkpoints.first().ts) != seen[-1]:
                seen.append(ts)
    release_group(claims)
    group_of(run).update(status="paused")
    run.refresh_from_db()
    checkpoint = run.checkpoints.first()
    print(f"{kind}: day {(run.reached_ts - FIRST_TS) / DAY:.1f}, {run.calls:,} calls,", end=" ")
    print(f"{run.lost} lost, {run.cpu_seconds:,.0f} CPU seconds in the bot,", end=" ")
    print(f"a journal of {run.journal_size / 1e6:,.0f} MB. Its checkpoint is", end=" ")
    print(f"{run.reached_ts - checkpoint.ts:,} s back, and {checkpoint.size / 1e3:,.0f} kB.")


@transaction.atomic
def copy_of(run: Run, name: str) -> Run:
    version = Version.objects.values("sha256", "package", "lock").get(pk=run.version_id)
    copy = new_run(run.tape, name, **version)
    own = {"id", "entry_id", "version_id", "status", "lease_until"}
    fields = {
        key: value for key, value in Run.objects.values().get(pk=run.pk).items() if key not in own
    }
    Run.objects.filter(pk=copy.pk).update(**fields)
    for rows in (run.segments, run.checkpoints):
        made = []
        for row in rows.values():
            if rows.model.__name__ == "Checkpoint":  # a copy prunes its own files
                row["file"] = store.put(f"checkpoints/{copy.pk}", store.get(row["file"]), ".zip")
            made.append(rows.model(**row | {"id": None, "run_id": copy.pk}))
        rows.model.objects.bulk_create(made)
    return copy


def cpu_seconds(pid: int) -> float:
    """Of a process and all below it, with those that have ended."""
    total = 0
    for each in (pid, *descendants(pid)):
        total += sum(
            map(int, Path(f"/proc/{each}/stat").read_text().rpartition(") ")[2].split()[11:15])
        )
    return total / os.sysconf("SC_CLK_TCK")


def restart(tape: Tape, kind: str) -> None:
    aged = Run.objects.get(entry__bot__name=kind)
    Run.objects.update(status="paused")
    if kind == "arena":
        runs = group_of(aged)
        runs.update(status="queued")
    else:
        first = Run.objects.count()
        pks = [copy_of(aged, f"{kind}-{first + n}").pk for n in range(options.bots)]
        runs = Run.objects.filter(pk__in=pks)
    count, sealed_ts = runs.count(), aged.reached_ts + 10
    Tape.objects.update(sealed_ts=sealed_ts)
    command = [sys.executable, "-m", "django", "host_runs", "--settings=zorlek.settings"]
    started = time.monotonic()
    with subprocess.Popen(command, env=environment_for(options.folder.resolve())) as host:
        try:
            while runs.filter(reached_ts=sealed_ts).count() < count and host.poll() is None:
                time.sleep(1)
            wall, cpu = time.monotonic() - started, cpu_seconds(host.pid)
        finally:
            host.terminate()
            Tape.objects.update(sealed_ts=tape.last_ts)
    whole = sum(run.built_ts == FIRST_TS for run in runs)
    print(f"{kind}, {count} bots on day {(sealed_ts - FIRST_TS) / DAY:.1f}:", end=" ")
    print(f"back in {wall:.0f} s, and {cpu:.0f} CPU seconds. {whole} kept their memory,", end=" ")
    print(f"{sum(run.lost for run in runs)} calls lost, {Flag.objects.count()} flags.")


if __name__ == "__main__":
    for each in options.kinds:
        (age if options.step == "age" else restart)(season_tape(), each)
