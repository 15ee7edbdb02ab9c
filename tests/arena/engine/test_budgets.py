"""What one bot may cost: the bytes of its replies, and its time over a whole run."""

import pytest

from arena.engine.calls.reply_budget import BYTES_A_SECOND, MAX_SAVED_BYTES
from arena.engine.journal import records
from arena.engine.replay.replay import Replay
from arena.engine.run import Run
from arena.tape.simulated_series import simulate_rolling
from seasons.rules import HOUR, Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order

SECONDS = 60


def junk(ts, letter="x"):
    text = f"{ts}{letter * 270}"
    offers = [Order.offer(text, "buy", 1, 0.1, key=text, message=text)] * 80
    return offers + [Order("cancel", text, key=text)] * 10


def flood(letter_at_50="x"):
    script = {ts: junk(ts) for ts in range(1, SECONDS)} | {50: junk(50, letter_at_50)}
    script[0] = [Order.buy("m", 1, 0.1, key="a"), Order.buy("m", 1, 0.1, key="b")]
    script[45] += [Order("cancel", "m", key="a", message="x" * 280)] * 2
    return script


def replayed(played, script=None, **options):
    bot = script and Seated(lambda: Scripted(script, 1))
    again = Replay(played.tape, played.run.rules, 7, played.lines, bot=bot, **options)
    again.check(played.tape.last_ts)
    return again


@pytest.fixture(scope="module")
def flooded():
    return play([row(0)], flood(), last_ts=SECONDS)


def test_replies_past_the_budget_are_counted_and_not_stored(flooded):
    stored = sum(len(line) for line in flooded.lines if b'"is":"orders"' in line)
    assert MAX_SAVED_BYTES < stored < MAX_SAVED_BYTES + SECONDS * BYTES_A_SECOND
    limited = flooded.records("limited")
    assert flooded.summary.rejections["rate_limited"] == 80 * len(limited) > 80 * 40
    assert flooded.summary.lost == 0
    [told] = flooded.states[46].rejections
    assert (told.code, told.message[:22]) == ("rate_limited", "80 orders were dropped")


def test_cancels_still_work_and_carry_nothing_else(flooded):
    assert [order.key for order in flooded.states[46].open_orders] == ["b"]
    [kept] = [each["orders"] for each in flooded.records("orders") if each["ts"] == 45]
    assert kept == [list(Order.cancel("m", key="a"))]


def test_a_cancel_past_the_budget_reaches_an_order_that_is_on_its_way():
    script = {ts: junk(ts) for ts in range(30)} | {30: [Order.buy("m", 1, 0.1, key="a")]}
    script[31] = [*junk(31), Order.cancel(key="a")]
    played = play([row(0)], script, last_ts=40, rules={"order_delay_s": 5})
    assert [len(played.states[ts].open_orders) for ts in (35, 36)] == [1, 0]


def test_a_limited_run_replays_exactly_and_a_change_in_what_was_dropped_shows(flooded):
    assert replayed(flooded).run.summary() == flooded.summary
    assert replayed(flooded, flood()).divergence is None
    assert replayed(flooded, flood("y")).divergence.ts == 50


def test_a_run_of_an_earlier_engine_has_no_budget():
    assert not play([row(0)], flood(), last_ts=SECONDS, engine=2).records("limited")


def test_a_bot_out_of_time_keeps_its_holdings_loses_no_call_and_replays():
    played = play([row(0), row(900, 0.6, 0.7)], last_ts=1_000)

    def fails(state):
        raise ValueError

    script = {0: [Order.buy("m", 10), Order.buy("m", 5, 0.1)], 3: fails}
    bot = Scripted(script, 1)
    run = Run(played.tape, played.run.rules, 7, Seated(lambda: bot))
    run.advance(9)
    run.stop_calling()
    run.advance(1_000)
    summary, played.lines = run.summary(), run.take().journal.splitlines(keepends=True)
    assert (summary.status, summary.calls, summary.lost) == ("finished", 10, 1)
    assert (max(bot.states), run.simulator.account.reserved) == (9, 0)
    assert summary.equity - summary.cash == 6_500_000
    assert [each["ts"] for each in records(played.lines, "out_of_time")] == [9]
    again = replayed(played, script)
    assert (again.divergence, again.run.journal.head) == (None, summary.journal_hash)


def test_paid_markets_still_leave_after_the_last_call():
    tape, left = simulate_rolling(0.5, 1), []
    for is_stopped in (False, True):
        run = Run(tape, Rules(), 7, Seated(lambda: Scripted({}, 1)))
        run.advance(tape.first_ts + HOUR)
        if is_stopped:
            run.stop_calling()
        run.advance(tape.last_ts)
        left.append(run.tape_place().rows["market"].tolist())
    assert left[0] == left[1]


def test_a_deadline_pauses_a_run_after_one_call_and_changes_no_journal():
    script = {ts: [Order.buy("m", 1)] for ts in range(0, 30, 3)}
    played = play([row(0)], script, last_ts=30, interval=3)
    run = Run(played.tape, played.run.rules, 7, Seated(lambda: Scripted(script, 3)))
    reached = []
    while run.status == "running":
        run.advance(30, deadline=1e-9)
        reached.append(run.ts)
    assert (reached, run.journal.head) == ([*range(0, 31, 3)], played.summary.journal_hash)
