import pytest

from submissions.starters import STARTERS
from tests.arena.engine.playing import play, row
from zorlek.sdk import Fill, LookaheadError, Offer, OpenOrder, Order, Position
from zorlek.testing import make_state, plotted


def test_it_shows_what_the_engine_shows():
    quotes = [(0.40, 0.42), (0.30, 0.60), (None, 0.35), (0.44, 0.46), (0.44, 0.46)]
    rows = [row(60 * call, *quote) for call, quote in enumerate(quotes)]
    orders = [Order.buy("m", 50), Order.buy("m", 10, 0.1, key="low"), Order.sell("m", 20, 0.9)]
    real = play(rows, {180: orders}, interval=60).states[240]
    made = make_state(
        {"m": quotes[-1]},
        history={"m": quotes[:-1]},
        ts=240,
        cash=real.cash,
        positions={"m": Position(yes=50, cost=real.position("m").cost)},
        open_orders=real.open_orders,
        fills=real.fills,
    )
    for name in ("ticks", "cash", "free_cash", "equity", "open_orders", "fills", "rules"):
        assert getattr(made, name) == getattr(real, name), name
    assert made.position("m") == real.position("m")
    assert made.history("m", 9) == real.history("m", 9)
    assert made.tick_at("m", 130) == real.tick_at("m", 130)
    assert made.bars("m", 120, 9) == real.bars("m", 120, 9) != []


def test_the_short_forms():
    offer = Offer("1", "rival", "rain", "buy", "yes", 5, 0.41, "", None, 2**40)
    state = make_state(
        ticks={"rain": (0.40, 0.42)},
        cash=50,
        positions={"rain": -100},
        open_orders=[OpenOrder("rain", "buy", "no", 0.5, 10, None, None)],
        fills=[Fill(0, "rain", "buy", "no", 100, 0.59, 0.0, "maker", None)],
        offers=[offer],
        preset="realistic",
    )
    assert (state.ticks["rain"].mid, state.free_cash, state.equity) == (0.41, 45, 109)
    assert (state.offers, state.fills[0].price, state.rules.max_position) == ([offer], 0.59, 2500)
    state.plot("x", 1)
    assert plotted(state) == {"x": 1}
    with pytest.raises(LookaheadError):
        state.tick_at("rain", state.ts + 1)


@pytest.mark.parametrize("quote", [0.4, (0.5, 0.4), (40, 42), ("a", "b")])
def test_a_bad_quote_is_named(quote):
    with pytest.raises(ValueError, match="rain needs a bid below an ask"):
        make_state({"rain": quote})


@pytest.mark.parametrize("name", STARTERS)
def test_each_starter_passes_the_tests_written_beside_it(name):
    names = {"__name__": "bot"}
    exec(STARTERS[name].source + STARTERS[name].unit_test.replace("from bot ", "# "), names)
    assert [test() for key, test in names.items() if key.startswith("test_")] == [None, None]
