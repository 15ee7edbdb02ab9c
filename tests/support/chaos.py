"""Live seasons on two machines' worth of real processes, which fail at seeded random moments."""

import itertools
import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from arena.bundle.manifest import RunManifest
from arena.bundle.verification import check_run
from arena.engine.desk.clearing import Desk
from arena.engine.journal import records
from arena.engine.run import Run as Engine
from arena.models import Run
from arena.runs.claims import group_of
from arena.runs.execution.active_run import bot_of
from arena.runs.journals import desk_lines, journal_of
from arena.runs.replays import replay
from arena.sandbox import runtimes
from arena.tape_store.attachment import attach_tape
from arena.tape_store.chunks import StoredTape
from ratings.appeals.models import Audit
from seasons.models import Season
from submissions.checks.zips import zip_files
from submissions.models import Flag
from tests.arena.runs.support import (
    assert_rows_match_journal,
    drifting_tape,
    negotiator,
    sly,
    trader,
)
from tests.support.deployment import children, deployed, descendants, is_running
from tests.support.polymarket import Polymarket
from tests.support.rows import make_season
from tests.support.versions import entered
from tests.support.waiting import wait_for
from zorlek.lib import store

QUICK = {
    "ZORLEK_FEED_SEAL_SECONDS": "1",
    "ZORLEK_FEED_LEASE_SECONDS": "3",
    "ZORLEK_RUN_LEASE_S": "4",
}
PROGRAMS = "short,long,recorder,host"  # nobody uploads or visits
EVERY_CALL = sly("return [Order.buy('rain', 1 + self.calls % 9)]", after=0)
# No checkpoint can hold a generator, so this one is always replayed.
UNSAVEABLE = sly(
    "self.sizes = getattr(self, 'sizes', None) or (1 + n % 9 for n in range(10**9)); "
    "return [Order.buy('rain', next(self.sizes))]",
    after=0,
)
# It keeps a worker busy until the real clock reaches UNTIL.
DROWSY = "import threading, time\n" + sly(
    "threading.Event().wait(0.2 * (time.clock_gettime(time.CLOCK_REALTIME) < UNTIL)); "
    "return [Order.buy('rain', 1 + self.calls % 9)]",
    after=0,
)
# Its orders depend on a sentinel, a cache, an enum member and a static method's default. It trades
# too seldom for the calls since a checkpoint to show that it came back changed.
KEEPER = """
import dataclasses, enum, functools
from zorlek.sdk import Order

UNSET = object()

@dataclasses.dataclass
class Plan:
    size: object = UNSET

class Mood(enum.Enum):
    CALM = 1

    def __init__(self, value):
        self.calls = 0

@functools.lru_cache
def first_seen(market_id):
    return Keeper.now

class Keeper:
    @staticmethod
    def count(seen=[]):
        seen.append(None)
        return len(seen)

    def on_tick(self, state):
        Keeper.now, Mood.CALM.calls = state.ts, Mood.CALM.calls + 1
        total = first_seen("rain") + self.count() + 2 * Mood.CALM.calls
        if Mood.CALM.calls % 15 == 0:
            return [Order.buy("rain", 1 + total % 97 if Plan().size is UNSET else Plan().size)]
"""
VIEWER = """
import numpy as np
from zorlek.sdk import Order

class Viewer:
    def __init__(self):
        self.table, self.calls = np.zeros((2, 50)), 0
        self.row = self.table[1]

    def on_tick(self, state):
        self.calls += 1
        self.row[self.calls % 50] += self.calls
        if self.calls % 15 == 0:
            return [Order.buy("rain", 1 + int(self.table.sum()) % 97)]
"""
SLEEPER = "import time\n" + sly("time.sleep(0.9); return [Order.buy('rain', 1)]", after=0)
FLOODER = sly(
    "junk = lambda: state.rng.randbytes(140).hex(); "
    "return [Order.offer(junk(), 'buy', 1, 0.1, key=junk(), message=junk()) for _ in range(100)]",
    after=0,
)
SEASONS = {
    "tournament": {"Ada": trader(3), "Bo": EVERY_CALL, "Cy": UNSAVEABLE, "Gus": KEEPER},
    "arena": {"Di": negotiator(0.05), "Ed": negotiator(0)},
}
# The benchmark adds these. One has to install numpy.
WHOLE_FIELD = {
    "tournament": SEASONS["tournament"] | {"Hal": VIEWER},
    "arena": SEASONS["arena"] | {"Ivy": SLEEPER, "Jo": FLOODER},
}


@contextmanager
def restless_venue():
    """A market whose price never rests."""
    done = threading.Event()

    def move():
        for step in itertools.count():
            if done.wait(0.25):
                return
            bid = 40 + step % 9
            venue.quote("rain", bid / 100, (bid + 2) / 100)

    with Polymarket() as venue:
        venue.add("rain", bid=0.40, ask=0.42)
        mover = threading.Thread(target=move)
        mover.start()
        try:
            yield venue
        finally:
            done.set()
            mover.join()


def bring_forward(season, **seconds_from_now):
    now = timezone.now().replace(microsecond=0)
    dates = {name: now + timedelta(seconds=count) for name, count in seconds_from_now.items()}
    Season.objects.filter(pk=season.pk).update(**dates)
    season.refresh_from_db()


class Faults:
    """Each method is one way to fail. They signal only the processes of these machines."""

    def __init__(self, machines, postgres, rng):
        self.machines, self.postgres, self.rng = machines, postgres, rng
        self.store = Path(settings.MEDIA_ROOT)
        self.cut_short = 0  # kills that left a checkpoint's file without its row

    def all(self):
        return [
            *(self.host, self.host_while_it_writes_a_checkpoint, self.frozen_host),
            *(self.worker, self.recorder, self.database, self.missing_store),
        ]

    def host(self):
        machine, pid = self._holder(Run.objects.all())
        sandboxes = descendants(pid)
        machine.kill("host-1")
        wait_for(lambda: not any(map(is_running, sandboxes)), "its sandboxes to die with it")

    def host_while_it_writes_a_checkpoint(self):
        run = self.rng.choice(list(Run.objects.filter(tape__season__feed="live").order_by("pk")))
        machine, pid = self._holder(Run.objects.filter(pk=run.pk))
        folder = self.store / f"checkpoints/{run.pk}"
        before, deadline = set(folder.glob("*/*")), time.monotonic() + 5
        while not (new := set(folder.glob("*/*")) - before) and time.monotonic() < deadline:
            time.sleep(0.001)
        os.kill(pid, signal.SIGKILL)
        wait_for(lambda: machine.pids()["host-1"] not in (0, pid), "a new host")
        named = {self.store / name for name in run.checkpoints.values_list("file", flat=True)}
        self.cut_short += any(path.exists() for path in new - named)

    def frozen_host(self):
        """It comes back believing that its runs are still its own."""
        _, pid = self._holder(Run.objects.all())
        os.kill(pid, signal.SIGSTOP)
        try:
            time.sleep(self.rng.uniform(4, 6))
        finally:
            os.kill(pid, signal.SIGCONT)

    def worker(self):
        """The one that is in the middle of the practice run, or else any."""
        clusters = [(machine, name) for machine in self.machines for name in ("short", "long")]
        workers = wait_for(
            lambda: [pid for machine, name in clusters for pid in children(machine.pids()[name])],
            "a worker",
        )
        held = _holders(Run.objects.all())
        pid = self.rng.choice([pid for pid in workers if pid in held] or workers)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    def recorder(self):
        machine = self.rng.choice(self.machines)
        wait_for(lambda: machine.pids()["recorder"], "the recorder")
        machine.kill("recorder")

    def database(self):
        self.postgres.kill()
        connection.close()
        time.sleep(self.rng.uniform(0, 3))
        self.postgres.start()

    def missing_store(self):
        away = self.store.rename(self.store.with_name("unmounted"))
        try:
            time.sleep(self.rng.uniform(2, 6))
            assert not self.store.exists(), "something made the store again"
        finally:
            away.rename(self.store)

    def _holder(self, runs):
        """The machine and host that hold one of these runs, or else any."""
        hosts = [(m, wait_for(lambda m=m: m.pids()["host-1"], "a host")) for m in self.machines]
        held = _holders(runs)
        return self.rng.choice([host for host in hosts if host[1] in held] or hosts)


def _holders(runs):
    return {
        int(owner.rpartition(":")[2] or 0) for owner in runs.values_list("lease_owner", flat=True)
    }


def survive(seed, seconds, postgres, database_url, folder, field=SEASONS):
    """Run the seasons for `seconds` under faults, check them, and say what happened."""
    rng, done = random.Random(seed), Counter()
    with ExitStack() as stack:
        venue = stack.enter_context(restless_venue())
        workers = {f"ZORLEK_{name}_WORKERS": "1" for name in ("SHORT", "LONG")}
        environment = QUICK | workers | venue.environment | {"ZORLEK_CHECKPOINT_EVERY_S": "0"}
        environment["DATABASE_URL"] = database_url
        machines = [
            stack.enter_context(deployed(folder / name, "--only", PROGRAMS, **environment))
            for name in ("one", "two")
        ]
        closes = _start_seasons(seconds, field)
        runs, count = Run.objects.order_by("pk"), sum(map(len, field.values()))
        saved = runs.filter(checkpoints__isnull=False) | runs.filter(status="finished")
        machines[0].wait_for(lambda: saved.distinct().count() > count, "the first checkpoints")
        faults = Faults(machines, postgres, rng)
        while not done or timezone.now() < closes:
            for fault in rng.sample(faults.all(), len(faults.all())):
                if done.total() >= len(faults.all()) and timezone.now() >= closes:
                    break
                time.sleep(rng.uniform(0, 2))
                fault()
                machines[0].wait_for(_retry_now, "the database")
                done[fault.__name__] += 1
        machines[0].wait_for(
            lambda: _audits_done() == count and not runs.filter(status__in=Run.ACTIVE), "the audits"
        )
    compared = _check(runs)
    return {
        "faults": dict(done),
        "checkpoint writes cut short": faults.cut_short,
        "recoveries": sum(run.attempt - 1 for run in runs),
        "restores": sum(len(run.restores) for run in runs),
        "calls": sum(run.calls for run in runs),
        "replies that matched an uninterrupted run's": compared,
    }


def _start_seasons(seconds, field):
    practice = make_season("practice", feed="practice")
    attach_tape(practice, drifting_tape(5 * seconds))
    entered(practice, "Flo", DROWSY.replace("UNTIL", str(time.time() + seconds)))
    for format_, bots in field.items():
        season = make_season(
            format_,
            opens=timezone.now() - timedelta(days=1),
            format=format_,
            rules={"min_trading_days": 0, "min_peer_trades": 0},
        )
        for name, source in bots.items():
            entry = entered(season, name, source)
            if "numpy" in source:
                _pin_numpy(entry.active_version, source)
    for season in Season.objects.filter(feed="live").order_by("pk"):
        bring_forward(season, window_closes=0, live_starts=0, closes=seconds, appeals_close=10**6)
    return season.closes


def _pin_numpy(version, source):
    files = {"bot.py": source, "requirements.txt": "numpy==2.2.6"}
    version.package = store.put("packages", zip_files(files), ".zip")
    version.lock = runtimes.resolve({"numpy": "2.2.6"})
    version.save()


def _retry_now():
    """The minutes before a run that has failed twice is tried again pass at once."""
    Run.objects.filter(lease_owner="").update(lease_until=None)
    return True


def _audits_done():
    """So does the half hour before a killed worker's audit is sent again."""
    _retry_now()
    for audit in Audit.objects.filter(finished_at=None):
        holder = audit.lease_owner.rpartition(":")[2]
        waited = audit.dispatched_at and timezone.now() - audit.dispatched_at > timedelta(
            seconds=20
        )
        if waited and not (holder and is_running(holder)):
            Audit.objects.filter(pk=audit.pk, attempt=audit.attempt).update(
                lease_until=None, dispatched_at=None
            )
    return Audit.objects.exclude(finished_at=None).values("entry").distinct().count()


def _check(runs):
    """Returns how many replies with orders it compared."""
    assert [(a.status, a.summary) for a in Audit.objects.exclude(status="cleared")] == []
    assert not Flag.objects.filter(kind="non_determinism").exists()
    for run in runs:
        assert (run.status, run.lost, run.built_ts) == ("finished", 0, run.tape.first_ts)
        manifest = RunManifest.of(run.entry.season.rules, run.seed, run, 0, run.version.sha256)
        check_run(manifest, StoredTape(run.tape), journal_of(run), desk_log=desk_lines(run))
        assert_rows_match_journal(run)
        if not run.entry.audits.exists():  # a practice season has none
            assert replay(run).divergence is None
    compared = 0
    for group in {tuple(group_of(run)) for run in runs}:
        for run, calm in zip(group, _uninterrupted(group), strict=True):
            sent = _orders(journal_of(run))
            assert sent == _orders(calm), f"{run} has changed"
            compared += len(sent)
    return compared


def _uninterrupted(group):
    """The journals of one run, or of all at a desk, when nothing fails."""
    with ExitStack() as bots:
        engines = [
            Engine(
                StoredTape(run.tape),
                run.entry.season.rules,
                run.seed,
                bots.enter_context(bot_of(run, replay=False)),
                desk_id=run.desk and run.entry.bot.slug,
            )
            for run in group
        ]
        (Desk(engines) if group[0].desk else engines[0]).advance(group[0].tape.last_ts)
    return [engine.take().journal.splitlines() for engine in engines]


def _orders(journal):
    sent = records(journal, "orders", "limited")
    return [(record["ts"], record.get("orders") or record["digest"]) for record in sent]
