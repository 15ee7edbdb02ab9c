"""Seasons, uploads and checks that the tests of runs share."""

from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import User

from arena.engine.replay.replay import Replay
from arena.engine.run import Run as Engine
from arena.models import Run, Trade
from arena.runs.claims import claim_group
from arena.runs.execution.group import RunGroup
from arena.runs.execution.recorded import run_next
from arena.runs.journals import desk_lines, journal_of
from arena.runs.schedule import schedule_runs
from arena.runs.versions import try_version
from arena.sandbox.player import SandboxedBot
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from arena.tape_store.chunks import StoredTape
from submissions.checks.package import load
from tests.support.once import shared
from tests.support.rows import OPENS, make_season
from tests.support.versions import entered, upload
from zorlek.lib import store

T0 = 1_800_000_000
DURING_WINDOW = OPENS + timedelta(days=1)

# What it orders depends on all its calls so far, so a recovery that lost its memory would show.
TRADER = """
from zorlek.sdk import Order

class Trader:
    def __init__(self):
        self.calls = 0

    def on_tick(self, state):
        self.calls += 1
        if self.calls % 5 == 0:
            print("call", self.calls)
            size = 1 + self.calls % 7 + state.rng.randrange(SIZE)
            return [Order.buy(next(iter(state.ticks)), size)]
"""
NEGOTIATOR = """
from zorlek.sdk import Order

class Negotiator:
    def on_tick(self, state):
        state.say(f"{state.bot_id} at {state.ts}")
        market_id, tick = next(iter(state.ticks.items()))
        if state.position(market_id).free_yes < 20:
            return [Order.buy(market_id, 100)]
        offer = Order.offer(market_id, "sell", 10, tick.mid + MARGIN, key="o", message="Yours?")
        taken = [Order.accept(other.id) for other in state.offers[:1]]
        return taken + ([offer] if state.ts % 30 == 1 else [])
"""
# It buys into each market once, so it must remember those that have come and gone.
ROLLER = """
from zorlek.sdk import Order

class Roller:
    tick_interval = INTERVAL

    def __init__(self):
        self.bought = set()

    def on_tick(self, state):
        new = [name for name, tick in state.ticks.items() if tick.ask and name not in self.bought]
        self.bought.update(new)
        return [Order.buy(name, 5 + len(self.bought) % 20) for name in new]
"""
# It behaves in a trial, whose seed is 0.
SLY = """
import os
from zorlek.sdk import Order

class Sly:
    calls = 0

    def on_tick(self, state):
        self.calls += 1
        if state.seed and self.calls > AFTER:
            DEED
"""


def trader(size=3):
    return TRADER.replace("SIZE", str(size))


def negotiator(margin):
    return NEGOTIATOR.replace("MARGIN", str(margin))


def sly(deed, after=20):
    return SLY.replace("AFTER", str(after)).replace("DEED", deed)


PEEKER = sly("state.tick_at(next(iter(state.ticks)), state.ts + 1)")
GAMBLER = sly("return [Order.buy(next(iter(state.ticks)), 1 + os.urandom(1)[0] % 9)]", after=0)


def drifting_tape(seconds=300, first_ts=T0):
    rows = [
        {"ts": first_ts + n, "market_id": "rain", "bid": bid, "ask": round(bid + 0.02, 2)}
        for n in range(0, seconds, 3)
        for bid in [round(0.40 + n % 60 // 6 / 100, 2)]
    ]
    return tape_of(rows, first_ts=first_ts, last_ts=first_ts + seconds - 1)


def going_live(*sources, **fields):
    """The queued runs of a live season with no shakedown, whose tape is all there to read."""
    season = make_season(**fields)
    attach_tape(season, drifting_tape())
    for name, source in zip(("Ada", "Bo", "Cy"), sources, strict=False):
        entered(season, name, source)
    schedule_runs(season.live_starts)
    return list(Run.objects.filter(tape__season=season).order_by("pk"))


def upload_and_try(entry, source, now=DURING_WINDOW):
    entry.refresh_from_db()
    version = upload(entry, source, now)
    assert try_version(version, now)
    entry.refresh_from_db()
    return version


@contextmanager
def sitting_of(run):
    """Leaving it is a crash: nothing more is stored, and the leases run out."""
    claims = claim_group(run)
    assert claims
    try:
        with RunGroup(claims, StoredTape(run.tape)) as group:
            yield group
    finally:
        Run.objects.update(lease_until=None)


def advance(group, ts):
    group.step(ts)
    while group.reached_ts is not None and group.reached_ts < ts:
        group.step(ts)


def play(run, ts=None):
    """Recover the run as a host would, and take it to second `ts` or its end."""
    with sitting_of(run) as group:
        advance(group, ts or run.tape.last_ts)
    run.refresh_from_db()
    return run


def clean_journal(run):
    """What the bot writes when nothing goes wrong."""
    season = run.entry.season
    package = load(store.get(run.version.package), run.version.entry_class)
    with SandboxedBot(package, run.version.lock, season.rules) as bot:
        engine = Engine(StoredTape(run.tape), season.rules, run.seed, bot)
        engine.advance(run.reached_ts)
        return engine.take().journal


def assert_rows_match_journal(run):
    """No row is missing or doubled."""
    run = Run.objects.get(pk=run.pk)
    season = run.entry.season
    replay = Replay(
        StoredTape(run.tape),
        season.rules,
        run.seed,
        journal_of(run),
        sample_every=60,
        desk_log=desk_lines(run),
    )
    steps = list(replay.play(run.reached_ts))
    assert replay.run.summary().journal_hash == run.journal_hash
    fills = [fill for step in steps for fill in step.fills]
    book = run.trades.filter(kind="book").order_by("pk").values_list("ts", "size", "price")
    assert list(book) == [(f.ts, f.size, f.price) for f in fills if f.role != "peer"][-1000:]
    if run.counts:
        valuations = run.entry.valuations.order_by("ts").values_list("ts", "value")
        assert list(valuations) == [pair for step in steps for pair in step.valuations]
        chat = run.entry.chat.order_by("ts").values_list("ts", "text")
        assert list(chat) == [pair for step in steps for pair in step.chat]
        peer = Trade.objects.filter(kind="peer")
        deals = peer.filter(entry=run.entry) | peer.filter(counterparty=run.entry)
        assert deals.count() == sum(fill.role == "peer" for fill in fills)


def subjects(entry):
    user = User.objects.get(memberships__entry=entry)
    return [notice.subject for notice in user.notices.order_by("pk")]


def run_all(now=DURING_WINDOW):
    """Schedule the runs that are due by `now`, and play each to its end."""
    schedule_runs(now)
    while run_next():
        pass


@shared
def entry_that_ran(now=DURING_WINDOW):
    season = make_season(feed="practice", rules={"min_trading_days": 0})
    attach_tape(season, drifting_tape())
    entry = entered(season, "Ada", trader())
    run_all(now)
    return entry
