from arena.tape.block import MarketInfo
from arena.tape.signals import Signal, signals_of
from zorlek.reports.charts import MarketResult, signal_charts


def test_a_market_is_drawn_with_the_values_that_a_bot_read_for_it():
    signals = signals_of(
        [
            Signal(10, "tip", 1),
            Signal(20, "tip", 2, event="cup"),
            Signal(30, "tip", 3, "final"),
            Signal(40, "tip", 4, event="cup"),
            Signal(10, "other", 5, "semi"),
        ]
    )
    market = MarketResult(0, "final", MarketInfo(event="cup"), 1, 0, 0, 0)
    [(name, chart)] = signal_charts(signals, market, {"x": [9, 10, 29, 30, 50]})
    assert (name, chart["series"][0]["values"]) == ("tip", [None, 1, 2, 3, 3])
