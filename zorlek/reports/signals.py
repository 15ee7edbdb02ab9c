"""A market's signals, as charts to put under its prices."""

import numpy as np

from arena.tape.signals import Key, Signals
from zorlek.reports.charts import MarketResult
from zorlek.reports.histories import Chart

MAX_SIGNALS = 4  # for one market


def signal_charts(signals: Signals, market: MarketResult, prices: Chart) -> list[tuple[str, Chart]]:
    """By name: what `state.signal` gave for the market at each time of its price chart."""
    x, charts = np.array(prices["x"]), []
    numbers = {key: number for number, key in enumerate(signals.keys)}
    for name in signals.names:
        values = np.full(len(x), np.nan)
        # A market's own value goes before its event's, and that before the whole tape's.
        for subject in (("", ""), ("", market.info.event or ""), (market.market_id, "")):
            rows = signals.key == numbers.get(Key(name, *subject), -1)
            latest = signals.ts[rows].searchsorted(x, "right") - 1
            values[latest >= 0] = signals.value[rows][latest[latest >= 0]]
        if not np.isnan(values).all():
            known = [None if np.isnan(value) else value for value in values.tolist()]
            line = {"label": name, "values": known, "kind": "step", "colour": "3"}
            charts.append((name, prices | {"series": [line], "format": "price", "height": 150}))
        if len(charts) == MAX_SIGNALS:
            break
    return charts
