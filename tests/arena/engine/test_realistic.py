"""The realistic preset's settings, each on a case small enough to work by hand."""

import math

import pytest

from arena.engine.desk.clearing import Desk
from arena.engine.replay.replay import Replay
from arena.tape.memory import tape_of
from seasons.rules import DAY, ONE, RULE_PRESETS, Rules
from tests.arena.engine.desks import seat, take_all
from tests.arena.engine.playing import play, row, rules_with
from tests.support.players import Scripted
from zorlek.lib.errors import InputError
from zorlek.sdk import Order

REALISTIC = RULE_PRESETS["realistic"]


def book(ts, **more):
    return row(ts, **{"bid_size": 100, "ask_size": 100} | more)


def maker_fills(done):
    return [(ts, size) for ts, _, _, size, _, _, role in done.fills if role == "maker"]


def queues(done):
    return [order.queue for state in done.states.values() for order in state.open_orders]


def test_a_bid_at_the_best_price_fills_once_the_shares_ahead_have_traded():
    rows = [book(0), book(2, last=0.4, size=60), book(3, last=0.4, size=70.9), book(4)]
    script = {0: [Order.buy("m", 50, 0.4)]}
    done = play(rows, script, rules=REALISTIC)
    assert (maker_fills(done), queues(done)) == ([(3, 30)], [100, 40, 0, 0])
    assert tuple(done.states[3].open_orders[0]) == ("m", "buy", "yes", 0.4, 20, None, None, 0)

    done = play(rows, script)
    assert (done.fills, queues(done)) == ([], [math.inf] * 4)


@pytest.mark.parametrize(("limit", "filled"), [(0.4001, []), (0.41, [(2, 50)])])
def test_only_a_whole_tick_jumps_the_queue(limit, filled):
    rows = [book(0), book(2, last=0.4, size=60)]
    assert maker_fills(play(rows, {0: [Order.buy("m", 50, limit)]}, rules=REALISTIC)) == filled


def test_a_bots_orders_share_a_trade_and_the_best_price_goes_first():
    orders = [Order.buy("m", 40, 0.42), Order.buy("m", 40, 0.43)]
    done = play([book(0), book(2, last=0.4, size=60)], {0: orders}, rules=REALISTIC)
    assert [fill[3:5] for fill in done.fills] == [(40, 430_000), (20, 420_000)]


def test_a_trade_first_seen_after_a_gap_in_the_quotes_fills_nothing():
    rows = [book(0), row(2, None, None), book(3, last=0.4, size=60), book(4, last=0.4, size=60)]
    assert play(rows, {0: [Order.buy("m", 50, 0.45)]}, rules=REALISTIC).fills == []


def test_the_variance_fee_is_the_same_for_yes_and_no():
    orders = [Order.buy("m", 200), Order.sell("m", 100), Order.buy("m", 100, outcome="no")]
    done = play([row(0, 0.901, 0.91), row(1, 0.901, 0.91)], {0: orders}, rules=REALISTIC)
    assert [fill[4:6] for fill in done.fills[1:]] == [(900_000, 450_000), (100_000, 450_000)]


def test_an_unknown_size_is_shown_and_filled_as_the_assumed_depth():
    rows = [row(0, bid_size=7), row(1, bid_size=7)]
    done = play(rows, {0: [Order.buy("m", 900)]}, rules=REALISTIC)
    tick = done.states[0].ticks["m"]
    assert (tick.bid_size, tick.ask_size, done.fills[0][3]) == (7, 500, 500)


def test_the_position_limit_counts_holdings_resting_buys_and_the_whole_order():
    first = [Order.buy("m", 500), Order.buy("m", 1_900, 0.1, key="k"), Order.buy("m", 101)]
    later = [Order.buy("m", 2_000, 0.1, key="k"), Order.buy("m", 2_500, 0.1, outcome="no")]
    done = play([row(0)], {0: first, 1: later}, last_ts=2, rules=REALISTIC)
    assert done.codes == ["position_limit"]
    assert done.states[1].rejections[0].message == (
        "needs room for 101 YES, 2400 of 2500 held or bid for"
    )


@pytest.mark.parametrize(("rules", "days"), [({"net_holdings": False}, 3), ({}, 1)])
def test_a_pair_kept_from_merging_is_a_holding_only_under_earlier_rules(rules, days):
    pair = [Order.buy("m", 200), Order.sell("m", 200, 0.999), Order.buy("m", 200, outcome="no")]
    done = play([row(0)], {0: pair}, last_ts=3 * DAY - 1, interval=DAY, rules=rules)
    assert done.summary.trading_days == days


def at_desk(scripts, rules):
    tape, bots = tape_of([row(0)], last_ts=60), {n: Scripted(s) for n, s in scripts.items()}
    runs = seat(tape, bots, rules_with(rules))
    desk = Desk(list(runs.values()))
    desk.advance(60)
    log = desk.log.take().splitlines(keepends=True)
    for run in runs.values():
        lines = run.take().journal.splitlines(keepends=True)
        replay = Replay(tape, run.rules, 7, lines, desk_log=log)
        replay.check(60)
        assert replay.run.summary().closes == run.summary().closes
    return {name: run.summary() for name, run in runs.items()}


@pytest.mark.parametrize(("rules", "scored"), [({"score_desk_gains": True}, 10_176), ({}, 10_000)])
def test_a_gift_at_the_desk_is_in_the_equity_but_scores_only_under_earlier_rules(rules, scored):
    gift = [Order.buy("m", 400), Order.offer("m", "sell", 400, 0.01)]
    done = at_desk({"giver": {0: gift}, "taker": {10: take_all}}, rules)
    assert (done["taker"].equity, done["taker"].closes) == (10_176 * ONE, [scored * ONE])
    assert done["taker"].unscored == (10_176 - scored) * ONE
    assert done["giver"].closes == [done["giver"].equity]


def test_both_sides_of_a_deal_obey_the_position_limit():
    seller = {0: [Order.buy("m", 100), Order.offer("m", "sell", 100, 0.45)]}
    taker = {0: [Order.buy("m", 1)], 10: take_all}
    bidder = {0: [Order.offer("m", "buy", 60, 0.2, to="seller")] * 2 + [Order.buy("m", 41)]}
    done = at_desk({"seller": seller, "taker": taker, "bidder": bidder}, {"max_position": 100})
    assert [summary.rejections.get("position_limit") for summary in done.values()] == [None, 1, 2]


def test_rules_are_named_by_their_nearest_preset():
    assert Rules.preset("rulebook") == Rules()
    assert (Rules().label, Rules.preset(" Realistic").label) == ("rulebook", "realistic")
    changed = Rules.preset("realistic", {"maker_fee": "0.000001", "unknown_depth": "0"})
    assert changed.label == "realistic, with maker_fee=0.000001, unknown_depth=0"
    with pytest.raises(InputError, match="must be rulebook or realistic, not 'real'"):
        Rules.preset("real")
