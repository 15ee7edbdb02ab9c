from functools import cache

import pytest

from arena.engine.replay.replay import Replay
from arena.engine.run import Run
from tests.arena.engine.reference import MILLION, Reference, view_of
from tests.arena.engine.scenarios import Recut, realistic_scenario, scenario
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order

seeds = pytest.mark.parametrize("seed", range(40))
REALISTIC = range(40, 80)
all_seeds = pytest.mark.parametrize("seed", range(REALISTIC.stop))


@cache
def played(seed):
    case = realistic_scenario(seed) if seed in REALISTIC else scenario(seed)
    bot = Scripted(case.script, case.interval)
    run = Run(case.tape, case.rules, 1, Seated(lambda: bot))
    run.advance(case.tape.last_ts)
    case.states, case.summary, case.progress = bot.states, run.summary(), run.take()
    return case


@cache
def played_plainly(seed):
    case = played(seed)
    span = case.tape.first_ts, case.tape.last_ts
    return Reference(case.rules, case.tape.markets).run(
        case.rows, case.script, case.interval, *span
    )


@all_seeds
def test_the_fast_loop_agrees_with_the_plain_one(seed):
    case, plain = played(seed), played_plainly(seed)

    assert case.progress.fills == plain.fills
    assert {ts: view_of(state) for ts, state in case.states.items()} == plain.views
    assert {ts: [o.queue for o in s.open_orders] for ts, s in case.states.items()} == plain.queues
    assert case.summary.rejections == {code: plain.codes.count(code) for code in plain.codes}
    assert case.summary.closes == [close * MILLION for close in plain.closes]
    assert case.summary.trading_days == plain.trading_days
    assert (case.summary.calls, case.summary.lost) == (len(plain.views), 0)


def test_the_scenarios_meet_every_kind_of_fill_and_most_rejections():
    cases = [played(seed) for seed in range(40)]
    kinds = {(f.side, f.outcome, f.role) for case in cases for f in case.progress.fills}
    assert len(kinds) == 8
    assert len({code for case in cases for code in case.summary.rejections}) >= 7


def test_the_realistic_scenarios_meet_fills_from_trades_and_the_position_limit():
    assert sum(played_plainly(seed).trade_fills for seed in REALISTIC[:10]) > 50
    assert any("position_limit" in played(seed).summary.rejections for seed in REALISTIC)


@pytest.mark.parametrize("seed", REALISTIC)
def test_no_holding_passes_the_position_limit(seed):
    case = played(seed)
    held = (state.position(name)[:2] for state in case.states.values() for name in state.ticks)
    assert max(map(max, held), default=0) <= (case.rules.max_position or 10**9)


@all_seeds
def test_cash_and_shares_never_go_negative(seed):
    for state in played(seed).states.values():
        assert 0 <= state.free_cash <= state.cash
        assert all(min(state.position(name)[:4]) >= 0 for name in state.ticks)


@seeds
def test_no_fill_beats_the_book_or_breaks_its_limit(seed):
    case = scenario(seed)
    limits = {}
    for ts, orders in case.script.items():
        case.script[ts] = [order._replace(key=f"{ts}/{n}") for n, order in enumerate(orders)]
        limits |= {order.key: order.limit for order in case.script[ts]}
    bot = Scripted(case.script)
    Run(case.tape, case.rules, 1, Seated(lambda: bot)).advance(case.tape.last_ts)

    for state in bot.states.values():
        for fill in state.fills:
            tick, limit = state.ticks[fill.market_id], limits[fill.key]
            bid, ask = (
                (tick.bid, tick.ask) if fill.outcome == "yes" else (1 - tick.ask, 1 - tick.bid)
            )
            low, high = (ask, limit or 1) if fill.side == "buy" else (limit or 0, bid)
            assert low - 1e-9 <= fill.price <= high + 1e-9


@seeds
def test_no_purchase_raises_equity_at_once(seed):
    case = scenario(seed)
    ts = case.rng.choice(sorted(played(seed).states))
    orders = [Order.buy(m, 5, outcome=o) for m in case.tape.markets for o in ("yes", "no")]
    bot = Scripted({ts: case.rng.sample(orders, 3)})
    run = Run(case.tape, case.rules, 1, Seated(lambda: bot))
    run.advance(ts + 1)
    assert run.summary().equity <= case.rules.starting_cash * MILLION


@all_seeds
def test_the_journal_does_not_depend_on_where_the_tape_or_the_run_is_cut(seed):
    case = played(seed)
    tape = Recut(case.tape, case.rng)
    tape.sealed_ts = tape.first_ts - 1
    bot = Scripted(case.script, case.interval)
    run, journal = Run(tape, case.rules, 1, Seated(lambda: bot), sample_every=60), b""
    while run.status == "running":
        tape.sealed_ts += case.rng.randint(0, 30)
        run.advance(run.ts + case.rng.randint(0, 40))
        journal += run.take().journal

    assert journal == case.progress.journal
    assert run.summary() == case.summary
    assert [s.ticks for s in bot.states.values()] == [s.ticks for s in case.states.values()]


@all_seeds
def test_a_run_recovered_at_any_second_ends_as_if_it_had_never_stopped(seed):
    case = played(seed)

    def player():
        return Seated(lambda: Scripted(case.script, case.interval))

    crashed = Run(case.tape, case.rules, 1, player())
    crashed.advance(case.rng.randint(case.tape.first_ts, case.tape.last_ts))
    stored = crashed.take().journal
    replay = Replay(case.tape, case.rules, 1, stored.splitlines(keepends=True), bot=player())
    replay.check(crashed.ts)
    run = replay.resume()
    run.advance(case.tape.last_ts)

    assert replay.divergence is None
    assert stored + run.take().journal == case.progress.journal
    assert run.summary() == case.summary
