"""The charts and tables of the run page and the report, from a run's `ChartData`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.tape.block import MarketInfo
from seasons.rules import DAY, HOUR, MINUTE, ONE
from zorlek.site.runs.chart_data import ChartData
from zorlek.site.runs.fills import COLUMNS

Chart = dict[str, Any]
Floats = NDArray[np.float64]


class MarketResult(NamedTuple):
    market_id: str
    question: str
    fills: int
    position: int  # YES less NO shares
    fees: int
    pnl: int  # after fees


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
        first, width = data.first_ts, data.width
        ends = np.arange(first + (-1 - first) % width, data.through_ts + width, width)
        self._ends = np.array([first - 1, *ends])
        self._seconds = np.minimum(self._ends, data.through_ts)

    @property
    def period(self) -> str:
        width = self._data.width
        count, unit = next((width // size, name) for size, name in _UNITS if width >= size)
        return unit if count == 1 else f"{count} {unit}s"

    def account(self) -> dict[str, Chart]:
        equity = np.full(len(self._ends), float(self._starting_cash))
        for market_id in self._data.trades:
            position, cash = self._holding(market_id)
            equity += cash + position * np.nan_to_num(self._marks(market_id))
        fall = equity / np.maximum(np.maximum.accumulate(equity), 1) - 1
        line = {"label": "Equity", "values": (equity / ONE).round(2).tolist()}
        area = {"label": "Below the peak", "values": fall.round(5).tolist(), "kind": "area"}
        return {
            "equity": self._chart("money", 260, line),
            "drawdown": self._chart("percent", 160, area | {"colour": "loss"}),
        }

    def market(self, market_id: str) -> dict[str, Chart]:
        """Drawn from the market's first row until its last row or fill."""
        marks = self._marks(market_id)
        trades = [t for t in self._data.trades.get(market_id, ()) if t[0] >= self._data.first_ts]
        last = max(row[0] for row in (self._data.marks[market_id][-1], *trades[-1:]))
        alive = ~np.isnan(marks) & (self._ends <= last + self._data.width)
        x = self._seconds[alive].tolist()
        prices = {"label": "YES mark", "values": (marks[alive] / ONE).tolist(), "x": x}
        unpaid = self._ends < self._data.resolved.get(market_id, np.inf)
        held = (self._holding(market_id)[0] * unpaid)[alive].astype(int).tolist()
        position = {"label": "YES less NO shares", "values": held, "x": x, "kind": "step"}
        bought = self._points("Bought YES or sold NO", "gain", [t[:3] for t in trades])
        sold = self._points("Sold YES or bought NO", "loss", [[t[0], *t[3:5]] for t in trades])
        group = {"group": f"market {market_id}", "x": []}
        return {
            "prices": self._chart("price", 300, prices, bought, sold) | group,
            "position": self._chart("number", 190, position | {"colour": "2"}) | group,
        }

    def markets(self) -> list[MarketResult]:
        """Every market that has had a row, the most traded first."""
        results = map(self._result, self._data.marks)
        return sorted(results, key=lambda result: (-result.fills, result.market_id))

    def fills(self) -> list[dict[str, Any]]:
        return [dict(zip(COLUMNS, fill, strict=True)) for fill in reversed(self._data.fills)]

    def _result(self, market_id: str) -> MarketResult:
        marks, first_ts = self._data.marks[market_id], self._data.first_ts
        position = fills = fees = pnl = 0
        for ts, bought, paid, sold, received, fee, count in self._data.trades.get(market_id, ()):
            position += bought - sold
            if ts < first_ts:  # held from before this day
                pnl -= position * marks[0][1]
            else:
                fills, fees, pnl = fills + count, fees + fee, pnl + received - paid - fee
        pnl += position * marks[-1][1]
        position *= market_id not in self._data.resolved
        return MarketResult(market_id, self._about[market_id].question, fills, position, fees, pnl)

    def _marks(self, market_id: str) -> Floats:
        ends, marks = np.array(self._data.marks[market_id], float).T
        return self._standing(ends, marks, np.nan)

    def _holding(self, market_id: str) -> tuple[Floats, Floats]:
        """The position, and the cash that trading this market has brought in."""
        trades = np.array(self._data.trades.get(market_id, ()), float).reshape(-1, 7)
        ends, bought, paid, sold, received, fees, _ = trades.T
        position, cash = (bought - sold).cumsum(), (received - paid - fees).cumsum()
        return self._standing(ends, position, 0), self._standing(ends, cash, 0)

    def _standing(self, ends: Floats, values: Floats, before: float) -> Floats:
        return np.concatenate([[before], values])[ends.searchsorted(self._ends, "right")]

    def _points(self, label: str, colour: str, trades: list[list[int]]) -> Chart:
        made = [(ts, round(value / size / ONE, 4)) for ts, size, value in trades if size]
        x = [min(ts, self._data.through_ts) for ts, _ in made]
        values = [price for _, price in made]
        return {"label": label, "x": x, "values": values, "kind": "points", "colour": colour}

    def _chart(self, form: str, height: int, *series: Chart) -> Chart:
        x = self._seconds.tolist()
        chart = {"x": x, "series": series, "format": form, "height": height, "group": "account"}
        return chart | {"gaps": self._outages}


_UNITS = ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute"), (1, "second"))
