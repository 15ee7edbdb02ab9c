"""The charts and tables of the run page and the report, from a run's `ChartData` and plots."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from arena.tape.block import MarketInfo
from arena.tape.signals import Key, Signals
from seasons.rules import DAY, HOUR, MINUTE, ONE
from zorlek.lib.figures import MISSING
from zorlek.reports.chart_data import ChartData
from zorlek.reports.fills import COLUMNS
from zorlek.reports.histories import Chart, PriceHistory, price_chart
from zorlek.reports.names import outcome_names
from zorlek.reports.periods import Periods, period_ends, width_for
from zorlek.research.backtests.fills import Attribution

EXTREMES = 5  # of the best markets, and of the worst
MAX_SIGNALS = 4  # for one market


def money_line(label: str, amounts: Mapping[int, int]) -> dict[str, Any]:
    """One line of a chart, from amounts in millionths by their second, in order."""
    values = [round(amount / ONE, 2) for amount in amounts.values()]
    return {"label": label, "x": list(amounts), "values": values}


class MarketResult(NamedTuple):
    number: int
    market_id: str
    info: MarketInfo
    fills: int
    position: int  # YES less NO shares
    fees: int
    pnl: int  # after fees

    @property
    def title(self) -> str:
        return self.info.question or self.market_id

    @property
    def outcomes(self) -> tuple[str, str]:
        return outcome_names(self.info.outcomes)

    @property
    def holding(self) -> str:
        shares = abs(self.position)
        return f"{shares:,} {self.outcomes[self.position < 0]}" if shares else MISSING


class SeriesResult(NamedTuple):
    series: str  # empty for markets that are in no series
    markets: int
    won: int  # markets with a profit
    fills: int
    fees: int
    pnl: int


class RunCharts:
    def __init__(
        self,
        data: ChartData,
        starting_cash: int,
        about: Mapping[str, MarketInfo],
        outages: Sequence[Sequence[int]] = (),
    ) -> None:
        self._data, self._starting_cash, self._about = data, starting_cash, about
        self._outages = outages
        self._width = width_for(data.through_ts - data.first_ts)

    @property
    def period(self) -> str:
        width = self._width
        count, unit = next((width // size, name) for size, name in _UNITS if width >= size)
        return unit if count == 1 else f"{count} {unit}s"

    def account(self) -> dict[str, Chart]:
        data = self._data
        x = [data.first_ts - 1, *period_ends(data.first_ts, data.through_ts, self._width).tolist()]
        equity = self._starting_cash + data.opening_pnl + data.gains.totals_at(x)
        fall = equity / np.maximum(np.maximum.accumulate(equity), 1) - 1
        line = {"label": "Equity", "values": (equity / ONE).round(2).tolist()}
        area = {"label": "Below the peak", "values": fall.round(5).tolist(), "kind": "area"}
        shared = {"x": x, "group": "account", "gaps": self._outages}
        return {
            "equity": shared | {"series": [line], "format": "money", "height": 260},
            "drawdown": shared
            | {"series": [area | {"colour": "loss"}], "format": "percent", "height": 160},
        }

    def market(
        self, market: MarketResult, prices: PriceHistory, trades: Periods
    ) -> dict[str, Chart]:
        data, (yes, no) = self._data, market.outcomes
        chart = price_chart(
            [(f"{yes} mark", prices)], data.first_ts - 1, data.through_ts, self._outages
        )
        chart["series"] += [
            _points(f"Bought {yes} or sold {no}", "gain", trades, 1),
            _points(f"Sold {yes} or bought {no}", "loss", trades, 3),
        ]
        x = np.array(chart["x"])
        opening = data.midnights.get(data.first_ts, {}).get(market.number, 0)
        held = opening + trades.totals_at(x, 1) - trades.totals_at(x, 3)
        values = (held * (x < (prices.resolved_ts or np.inf))).tolist()
        line = {"label": f"{yes} less {no} shares", "values": values, "kind": "step", "colour": "2"}
        chart["group"] = f"market {market.number}"
        position = chart | {"series": [line], "format": "number", "height": 190}
        return {"prices": chart, "position": position}

    @cached_property
    def markets(self) -> list[MarketResult]:
        """Those that the bot traded or held, the greatest gain or loss first."""
        about, positions = list(self._about.items()), self._data.positions
        results = [
            MarketResult(n, *about[n], each.fills, positions.get(n, 0), each.fees, each.pnl)
            for n, each in self._data.markets.items()
        ]
        return sorted(results, key=lambda result: (-abs(result.pnl), result.market_id))

    def extremes(self) -> list[tuple[str, list[MarketResult]]]:
        """The best and the worst, unless there are too few markets to need picking out."""
        if len(self.markets) <= 2 * EXTREMES:
            return []
        return [
            ("Best markets", [each for each in self.markets if each.pnl > 0][:EXTREMES]),
            ("Worst markets", [each for each in self.markets if each.pnl < 0][:EXTREMES]),
        ]

    def series(self) -> list[SeriesResult]:
        """The best first. It is empty if the bot traded no market of a series."""

        def name(market: MarketResult) -> str:
            return market.info.series or ""

        results = []
        for series, markets in groupby(sorted(self.markets, key=name), name):
            rows = [(1, each.pnl > 0, each.fills, each.fees, each.pnl) for each in markets]
            results.append(SeriesResult(series, *map(sum, zip(*rows, strict=True))))
        has_series = any(result.series for result in results)
        return sorted(results, key=lambda result: -result.pnl) if has_series else []

    @cached_property
    def pnl(self) -> int:
        return sum(market.pnl for market in self.markets)

    def attribution(self) -> Attribution:
        return Attribution.of(self.pnl, self._data.spread, sum(each.fees for each in self.markets))

    def fills(self) -> list[dict[str, Any]]:
        fills = [dict(zip(COLUMNS, fill, strict=True)) for fill in reversed(self._data.fills)]
        for fill in fills:
            about = self._about[fill["market_id"]]
            yes, no = outcome_names(about.outcomes)
            fill["title"] = about.question or fill["market_id"]
            fill["outcome"] = yes if fill["outcome"] == "yes" else no
        return fills


def signal_charts(signals: Signals, market: MarketResult, prices: Chart) -> list[tuple[str, Chart]]:
    """A chart for each signal: what `state.signal` gave at each time of the price chart."""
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


def _points(label: str, colour: str, trades: Periods, column: int) -> Chart:
    """`column` has the shares, and the next has their value."""
    rows = [row for row in trades.rows if row[column]]
    values = [round(row[column + 1] / row[column] / ONE, 4) for row in rows]
    x = [row[0] for row in rows]
    return {"label": label, "x": x, "values": values, "kind": "points", "colour": colour}


_UNITS = ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute"), (1, "second"))


def plot_charts(
    plots: Mapping[str, Any], midnight: int | None = None
) -> list[tuple[str, dict[str, Any]]]:
    """A bot's own series as titled charts, for the whole run or the day at `midnight`.

    Series named `rain/fast` and `rain/slow` share the chart `rain`.
    """
    charts: dict[str, list[dict[str, Any]]] = {}
    for name, series in sorted(plots.items()):
        ts, shown = series["ts"], slice(None)
        if midnight is not None:
            shown = slice(bisect_left(ts, midnight), bisect_left(ts, midnight + DAY))
        title, _, label = name.rpartition("/")
        line = {"label": label or name, "x": ts[shown], "values": series["values"][shown]}
        charts.setdefault(title or name, []).append(line | {"kind": "step"})
    return [
        (title, {"series": lines, "format": "significant", "height": 190, "group": "account"})
        for title, lines in charts.items()
    ]
