"""Markets that come and go, signals, a step and the order delay."""

from functools import cache

import pytest

from arena.engine.desk.clearing import Desk
from arena.engine.desk.log import DeskLog
from arena.engine.replay import snapshot
from arena.engine.replay.replay import Replay
from arena.engine.replay.snapshot import Snapshot
from arena.engine.run import Run
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import row
from tests.arena.engine.reference import MILLION, Reference, view_of
from tests.arena.engine.scenarios import Growing, rolling_scenario
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order

seeds = pytest.mark.parametrize("seed", range(24))
SERIES = MarketInfo(series="hourly")


class Tapped(Seated):
    """Keeps all that is sent to the bot."""

    def __init__(self, bot):
        super().__init__(lambda: bot)
        self.sent = []

    def call(self, ts, rows, news):
        self.sent.append((ts, rows, repr(news)))
        return super().call(ts, rows, news)


class Curious(Scripted):
    """Also notes what history and bars give at each call."""

    def on_tick(self, state):
        pasts = {name: (state.history(name, 9), state.bars(name, 10, 3)) for name in state.ticks}
        self.pasts = getattr(self, "pasts", {}) | {state.ts: pasts}
        return super().on_tick(state)


@cache
def played(seed):
    case = rolling_scenario(seed)
    case.bot = Curious(case.script, case.interval)
    run = Run(case.tape, case.rules, 1, Seated(lambda: case.bot))
    run.advance(case.tape.last_ts)
    case.states, case.summary, case.progress = case.bot.states, run.summary(), run.take()
    plain = Reference(case.rules, case.tape.markets, case.tape.step, case.signals)
    span = case.tape.first_ts, case.tape.last_ts
    case.plain = plain.run(case.rows, case.script, case.interval, *span)
    return case


@seeds
def test_the_fast_loop_agrees_with_the_plain_one(seed):
    case = played(seed)
    plain = case.plain
    assert case.progress.fills == plain.fills
    assert {ts: view_of(state) for ts, state in case.states.items()} == plain.views
    assert all(list(state.markets) == list(state.ticks) for state in case.states.values())
    assert case.summary.rejections == {code: plain.codes.count(code) for code in plain.codes}
    assert case.summary.closes == [close * MILLION for close in plain.closes]
    assert (case.summary.calls, case.summary.lost) == (len(plain.views), 0)


def test_the_scenarios_trade_markets_that_leave_and_order_ones_that_are_not_there():
    cases = [played(seed) for seed in range(24)]
    assert sum(f.market_id in case.plain.left for case in cases for f in case.progress.fills) > 200
    for code in ("market_closed", "unknown_market"):
        assert sum(case.summary.rejections.get(code, 0) for case in cases) > 50


@seeds
def test_a_bot_has_exactly_the_signals_that_are_due(seed):
    case = played(seed)
    for ts, state in case.states.items():
        due = case.plain.signal_views[ts]
        held = (state._context.signals or {}).items()
        assert due == {
            (name, market_id or None, event or None): value
            for (market_id, event), values in held
            for name, value in values.items()
        }
        for market_id, market in state.markets.items():
            places = [("p", market_id, None), ("p", None, market.event), ("p", None, None)]
            assert state.signal("p", market_id) == next((due[p] for p in places if p in due), None)


@seeds
def test_nothing_that_is_sent_to_a_bot_depends_on_what_is_still_to_come(seed):
    case = rolling_scenario(seed)
    tape, sent = case.tape, []
    now = case.rng.randint(tape.first_ts + 100, tape.last_ts)
    rows = [row for row in case.rows if row["ts"] <= now]
    past = tape_of(
        rows,
        first_ts=tape.first_ts,
        last_ts=tape.last_ts,
        markets={row["market_id"]: tape.markets[row["market_id"]] for row in rows},
        step=tape.step,
        signals=[signal for signal in case.signals if signal.ts <= now],
    )
    for each in (tape, past):
        run = Run(each, case.rules, 1, player := Tapped(Scripted(case.script, case.interval)))
        run.advance(now)
        bars = run.driver.opening(now)["bars"](now, [[*tape.markets, "never"], 10, 4, 4])
        sent.append((player.sent, bars))
    assert sent[0] == sent[1]


@seeds
def test_a_run_on_a_growing_tape_is_the_same_however_often_it_is_reloaded(seed):
    case = played(seed)
    bot = Curious(case.script, case.interval)
    player, journal = Seated(lambda: bot), b""
    run = Run(Growing(case.tape, case.rng), case.rules, 1, player)
    for ts in sorted(case.rng.sample(range(case.tape.first_ts, case.tape.last_ts), 6)):
        run.advance(ts)
        journal += run.take().journal
        saved = Snapshot(snapshot.save(run, DeskLog()))
        tape = Growing(case.tape, case.rng)
        next(tape.blocks(ts))  # it lists the markets that it has sealed
        saved.load(run := Run(tape, case.rules, 1, player), DeskLog())
        player.session._context.bars._source = run.driver.opening(ts)["bars"]
    run.advance(case.tape.last_ts)

    assert journal + run.take().journal == case.progress.journal
    assert bot.pasts == case.bot.pasts
    for name in ("ticks", "markets"):
        shown = ([getattr(s, name) for s in b.states.values()] for b in (bot, case.bot))
        assert next(shown) == next(shown)
    assert [s._context.signals or {} for s in bot.states.values()] == [
        s._context.signals or {} for s in case.states.values()
    ]


@seeds
def test_a_rebuilt_bot_is_shown_the_same_and_its_journal_replays(seed):
    case = played(seed)
    bot = Curious(case.script, case.interval)
    run = Run(case.tape, case.rules, 1, Seated(lambda: bot))
    for ts in range(case.tape.first_ts + 50, case.tape.last_ts, 90):
        run.advance(ts)
        run.rebuild()
    run.advance(case.tape.last_ts)
    assert bot.pasts == case.bot.pasts
    assert {ts: view_of(state) for ts, state in bot.states.items()} == case.plain.views

    lines = run.take().journal.splitlines(keepends=True)
    again = Seated(lambda: Scripted(case.script, case.interval))
    replay = Replay(Growing(case.tape, case.rng), case.rules, 1, lines, bot=again)
    replay.check(case.tape.last_ts)
    assert (replay.divergence, replay.run.summary()) == (None, run.summary())


def test_a_payout_that_falls_while_the_bot_is_down_is_still_shown_once():
    def die(state):
        raise SystemExit

    rows = [row(0), row(0, market_id="s"), row(10, market_id="s", payout=1)]
    tape = tape_of(rows, last_ts=9_000, markets={"s": SERIES})
    bot = Scripted({0: [Order.buy("s", 10)], 5: die})
    Run(tape, Rules(), 1, Seated(lambda: bot)).advance(40)
    assert bot.states[36].ticks["s"].payout == 1
    assert bot.states[36].position("s").cost == pytest.approx(10 * 0.501 * 1.02 - 10)
    later = bot.states[37]
    assert list(later.ticks) == ["m"]
    assert later.history("s", 99) == later.bars("s", 1, 99) == []
    assert (later.tick_at("s", 36), later.position("s").cost) == (None, 0)


def test_a_snapshot_does_not_grow_with_the_markets_that_have_paid():
    def size_after(paid):
        rows = [row(0)]
        for n in range(paid):
            rows += [row(2 * n, market_id=f"s{n}"), row(2 * n + 2, market_id=f"s{n}", payout=1)]
        tape = tape_of(rows, last_ts=9_000, markets={f"s{n}": SERIES for n in range(paid)})
        bot = Scripted({2 * n: [Order.buy(f"s{n}", 1)] for n in range(paid)})
        run = Run(tape, Rules(), 1, Seated(lambda: bot))
        run.advance(8_000)
        assert run.summary().fills == paid
        run.take()
        return len(snapshot.save(run, DeskLog()))

    assert size_after(1_500) < size_after(1) + 100


@pytest.mark.parametrize(("delay", "deals"), [(1, 1), (25, 1), (45, 0)])
def test_the_desk_follows_the_delay_and_a_market_that_leaves(delay, deals):
    rows = [row(0), row(3, market_id="s"), row(80, market_id="s", payout=1)]
    tape = tape_of(rows, last_ts=200, markets={"s": SERIES})
    accept = dict.fromkeys(range(5, 200), lambda s: [Order.accept(o.id) for o in s.offers])
    bots = {"p": Scripted({5: [Order.offer("s", "buy", 4, 0.5, outcome="no")]})}
    bots["q"] = Scripted({4: [Order.buy("s", 4, outcome="no")]} | accept)
    rules = Rules.parse({"order_delay_s": delay})
    runs = [Run(tape, rules, 1, Seated(lambda b=b: b), desk_id=name) for name, b in bots.items()]
    desk = Desk(runs)
    desk.advance(200)
    log = desk.log.take().splitlines(keepends=True)
    for run in runs:
        progress = run.take()
        assert len(progress.deals) == deals
        replay = Replay(tape, rules, 1, progress.journal.splitlines(keepends=True), desk_log=log)
        replay.check()
        assert replay.run.summary() == run.summary()
