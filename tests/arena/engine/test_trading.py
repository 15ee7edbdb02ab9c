from decimal import Decimal

import numpy as np
import pytest

from arena.engine.trading import account
from seasons.rules import DAY
from tests.arena.engine.playing import play, row
from zorlek.sdk import Order


def test_an_order_meets_the_next_second_and_pays_the_buffer_and_the_fee():
    done = play([row(0), row(1, 0.5, 0.6)], {0: [Order.buy("m", 100)]})
    assert done.fills == [(1, "buy", "yes", 100, 601_000, 1_202_000, "taker")]
    assert done.summary.cash == 9_938_698_000
    assert done.summary.closes == [9_938_698_000 + 100 * 550_000]


def test_buying_no_takes_the_bid_and_pairs_merge_into_cash():
    done = play([row(0)], {0: [Order.buy("m", 10), Order.buy("m", 4, outcome="no")]}, last_ts=1)
    assert done.fills[1] == (1, "buy", "no", 4, 601_000, 48_080, "taker")
    assert done.states[1].position("m")[:2] == (6, 0)
    assert done.states[1].position("m").cost == pytest.approx(5.1102 + 2.45208 - 4)


def test_a_limit_at_the_quote_saves_the_buffer():
    done = play([row(0)], {0: [Order.buy("m", 1, 0.5)]}, last_ts=1)
    assert done.fills == [(1, "buy", "yes", 1, 500_000, 10_000, "taker")]


def test_only_a_crossing_quote_fills_a_resting_order_and_at_its_own_limit():
    rows = [row(0), row(5, last=0.42, size=99), row(9, 0.3, 0.35)]
    done = play(rows, {0: [Order.buy("m", 10, 0.42)]}, interval=3600)
    assert done.fills == [(9, "buy", "yes", 10, 420_000, 0, "maker")]


@pytest.mark.parametrize(("ttl", "fills"), [(3, 0), (4, 1)])
def test_an_order_can_fill_in_the_last_second_of_its_time(ttl, fills):
    done = play([row(0), row(5, 0.3, 0.35)], {0: [Order.buy("m", 1, 0.42, ttl=ttl)]})
    assert len(done.fills) == fills


@pytest.mark.parametrize(("back_at", "fills"), [(69, 1), (70, 0)])
def test_sixty_seconds_without_a_quote_drop_every_order(back_at, fills):
    rows = [row(0), row(10, None, None), row(back_at, 0.3, 0.35)]
    done = play(rows, {0: [Order.buy("m", 1, 0.42)]})
    assert len(done.fills) == fills
    assert done.summary.calls == 11


def test_depth_returns_on_the_hour_except_at_the_current_price():
    thin = {"ask_size": 10.9}
    rows = [row(3500, **thin), row(3510, ask=0.6, **thin), row(3650, **thin)]
    script = {ts: [Order.buy("m", 50)] for ts in (3500, 3505, 3520, 3620, 3660)}
    done = play(rows, script, last_ts=3700)
    assert [(fill[0], fill[3]) for fill in done.fills] == [(3501, 10), (3521, 10), (3661, 10)]
    assert done.codes == ["no_liquidity"] * 2


def test_a_resolution_cancels_pays_and_closes_the_market():
    rows = [row(0), row(0, market_id="n"), row(3, payout=0.5), row(5, market_id="n")]
    script = {0: [Order.buy("m", 10), Order.sell("m", 5, 0.9)], 3: [Order.buy("m", 1)]}
    done = play(rows, script)
    assert done.states[3].open_orders == []
    assert done.states[3].ticks["m"].payout == done.states[3].ticks["m"].mid == 0.5
    assert done.summary.cash == 10_000_000_000 - 5_110_200 + 5_000_000
    assert done.codes == ["market_closed"]


def test_a_key_cancels_its_order_even_when_the_new_one_is_rejected():
    script = {0: [Order.buy("m", 1, 0.1, key="k")], 1: [Order.buy("m", 0, 0.1, key="k")]}
    done = play([row(0)], script, last_ts=2)
    assert (len(done.states[1].open_orders), done.states[2].open_orders) == (1, [])


def test_a_rejection_comes_back_with_its_order_and_numbers():
    order = Order.buy("m", 100, 0.5)
    done = play([row(0)], {0: [order]}, last_ts=1, rules={"starting_cash": 10})
    assert done.states[1].rejections == [(order, "insufficient_cash", "needs 51.00, 10.00 free")]
    assert done.summary.lost == 0


@pytest.mark.parametrize(
    "fields",
    [
        *({"size": size} for size in (0.99, -1, 10**9 + 1, 10**400, "5", None, True, [1], {})),
        *({"size": size} for size in (float("nan"), float("inf"), object(), np.ones(2), 1j)),
        *({"limit": limit} for limit in (0, 1, 0.00009, 1.5, "0.5", float("nan"), True)),
        *({"ttl": ttl} for ttl in (-1, 1.5, "9", True, float("inf"))),
        *({"key": key} for key in (5, "k" * 65, ("a", "b"), b"k")),
        *({"outcome": outcome} for outcome in ("YES", None, 1, ["yes"])),
        {"post_only": "no"},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_bad_field_rejects_its_order_alone(fields):
    bad = Order.buy("m", **{"size": 1, "limit": 0.5} | fields)
    done = play([row(0)], {0: [bad, Order.buy("m", 1)]}, last_ts=1)
    assert (done.codes, len(done.fills), done.summary.lost) == (["invalid_order"], 1, 0)
    assert done.states[1].rejections[0].message.startswith(next(iter(fields)))


@pytest.mark.parametrize("market_id", ["later", "never", None, 5, ["m"]])
def test_a_market_without_a_row_is_unknown(market_id):
    rows = [row(0), row(5, market_id="later")]
    assert play(rows, {0: [Order.buy(market_id, 1, key="k")]}).codes == ["unknown_market"]


def test_numbers_of_any_kind_and_float_noise_are_forgiven():
    orders = [
        Order.buy("m", np.int64(3), np.float32(0.25), ttl=np.int32(9), post_only=np.True_),
        Order.buy(np.str_("m"), 0.3 / 0.1, 0.7 - 0.4),
        Order.buy("m", Decimal("3.9"), Decimal("0.30009")),
    ]
    shown = play([row(0)], {0: orders}, last_ts=1).states[1].open_orders
    assert [(order.remaining, order.limit) for order in shown] == [(3, 0.25), (3, 0.3), (3, 0.3)]


def test_items_past_a_hundred_are_reported_once_and_a_hundred_orders_may_rest():
    resting = Order.buy("m", 1, 0.1)
    done = play([row(0)], {0: [resting] * 500, 1: [resting, Order.buy("m", 1)]}, last_ts=2)
    assert done.codes == ["too_many_orders"] * 2
    assert (len(done.states[2].open_orders), len(done.fills)) == (100, 1)


def test_the_fill_limit_lasts_until_midnight(monkeypatch):
    monkeypatch.setattr(account, "MAX_FILLS_A_DAY", 2)
    script = {ts: [Order.buy("m", 1)] for ts in range(DAY - 5, DAY)}
    done = play([row(DAY - 5)], script, last_ts=DAY)
    assert [fill[0] for fill in done.fills] == [DAY - 4, DAY - 3, DAY]
    assert done.codes == ["rate_limited"] * 2


@pytest.mark.parametrize(("size", "days"), [(199, 0), (200, 1), (223, 3)])
def test_a_trading_day_needs_fills_or_shares_worth_a_hundredth_of_the_cash(size, days):
    done = play([row(0)], {0: [Order.buy("m", size, 0.5)]}, last_ts=2 * DAY, interval=DAY)
    assert (len(done.summary.closes), done.summary.trading_days) == (3, days)


def test_valuations_start_with_the_cash_and_fall_on_each_period_and_the_end():
    done = play([row(30)], {30: [Order.buy("m", 1, 0.5)]}, last_ts=130, sample_every=60)
    after = 10_000_000_000 - 60_000
    assert done.progress.valuations == [(29, 10**10), (59, after), (119, after), (130, after)]


def test_outside_an_arena_there_is_no_desk_and_no_chat():
    def talk(state):
        state.say("hello")
        return [Order.offer("m", "buy", 1, 0.4), Order.accept("x")]

    done = play([row(0)], {0: talk}, last_ts=1)
    assert (done.codes, done.progress.chat) == (["no_desk"] * 2, [])
