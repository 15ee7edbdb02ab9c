"""What `backtest` and `sweep` return. Amounts are in dollars, and times in Unix seconds."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import pyarrow as pa

from seasons.rules import ONE
from zorlek.research import drawing
from zorlek.research.backtests.figures import equity_notes
from zorlek.research.backtests.fills import Attribution, in_dollars
from zorlek.research.backtests.resampling import compare
from zorlek.research.backtests.runs import FinishedRun
from zorlek.research.bots.params import Params, format_params, format_value
from zorlek.research.experiments.sweeps import SweepResult

MAX_ROWS = 10  # of a sweep's table in a notebook
_RUN_COLUMNS = ("status", "score", "equity", "fees", "fills", "trading_days", "lost")


class Result:
    """One backtest, with the figures of `zorlek backtest --json` as attributes.

    `fills` is a table here, so their count is `len(result.fills)`.
    """

    status: str
    reason: str | None
    problems: list[str]
    warnings: list[str]
    calls: int
    lost: int
    rejections: dict[str, int]
    rejection_examples: dict[str, str]
    cash: float
    equity: float
    unpaid: float
    unscored: float
    fees: float
    closes: list[float]
    score: float | None  # None if it was disqualified
    score_parts: dict[str, float] | None
    trading_days: int
    tick_interval: int | None
    luck: dict[str, Any] | None  # `t`, `chance`, `events`, `verdict` and `sentence`
    markets: dict[str, float]  # each traded market's PnL, the greatest first
    journal_hash: str
    replay_seconds: float
    bot: str
    entry: str
    params: Params
    seed: int
    rules: dict[str, int | float | str]
    preset: str
    tape: dict[str, Any]
    desk: list[dict[str, Any]] | None

    def __init__(self, run: FinishedRun) -> None:
        self._run, self._result = run, run.result()
        richer = ("fills", "attribution")
        vars(self).update((name, v) for name, v in self.to_json().items() if name not in richer)

    def to_json(self) -> dict[str, Any]:
        return self._result.to_json()

    @property
    def log(self) -> str:
        """What the bot printed, and its tracebacks."""
        return self._run.log

    @cached_property
    def fills(self) -> pa.Table:
        """`ts, market_id, side, outcome, size, price, fee, role, key, mid`"""
        return in_dollars(self._run.fills)

    @cached_property
    def curve(self) -> pa.Table:
        """`ts, equity`: at the start, at the end of each hour, and at the end."""
        ts, equity = zip(*self._run.valuations, strict=True)
        return pa.table({"ts": ts, "equity": [value / ONE for value in equity]})

    @cached_property
    def plots(self) -> pa.Table:
        """`ts, name, value`: the points of `state.plot`."""
        points = [
            {"ts": ts, "name": name, "value": value}
            for name, series in self._run.plots.items()
            for ts, value in zip(series["ts"], series["values"], strict=True)
        ]
        schema = pa.schema({"ts": pa.int64(), "name": pa.string(), "value": pa.float64()})
        return pa.Table.from_pylist(points, schema)

    @property
    def attribution(self) -> Attribution:
        """The PnL as `spread` - `fees` + `drift`, and how the mark moved after fills."""
        return self._run.attribution

    def versus(self, other: "Result") -> dict[str, Any]:
        """The lead in score over a backtest of the same tape: `difference` and `keeps_sign`."""
        return asdict(compare(self._result.figures, other._result.figures, self._result.setup.cash))

    def __repr__(self) -> str:
        name = f"{self.bot} {format_params(self.params)}".strip()
        if not self.luck:
            return f"<{name}: {self.status} ({self.reason}). {' '.join(self.problems)}>"
        verdict = self.luck["verdict"]
        return f"<{name}: score {self.score:.2f}, equity {self.equity:,.2f}, {verdict}>"

    def _repr_html_(self) -> str:
        split = self.attribution
        figures = {
            "Bot": f"{self.bot} {format_params(self.params)}",
            "Score": f"{self.score:.2f}" if self.status == "ok" else self.status,
            "Equity": f"{self.equity:,.2f}",
            "Spread": f"{split.spread:+,.2f}",
            "Fees": f"{split.fees:,.2f}",
            "Drift": f"{split.drift:+,.2f}",
            "Fills": f"{self._result.figures.fills:,}",
            "Trading days": self.trading_days,
        }
        charts = [drawing.line_chart("Equity", *self.curve.to_pydict().values())]
        charts += [drawing.line_chart(n, s["ts"], s["values"]) for n, s in self._run.plots.items()]
        ending = self.log.splitlines()[-1:] if self.lost or self.reason else []
        notes = drawing.paragraphs(
            [
                *self.problems,
                *drawing.luck_sentences(self._result.figures),
                *equity_notes(self.unpaid, self.unscored),
                *self.warnings,
                *ending,
            ]
        )
        return drawing.table(figures, [figures.values()]) + notes + "".join(charts)


class Sweep:
    """Every combination's figures, as `zorlek sweep --json` gives them."""

    runs: list[dict[str, Any]]  # the best first, each with `params` and a backtest's figures
    walk_forward: dict[str, Any] | None
    warnings: list[str]
    interrupted: bool

    def __init__(self, result: SweepResult) -> None:
        self._result = result
        vars(self).update(result.to_json())

    def to_json(self) -> dict[str, Any]:
        return self._result.to_json()

    @property
    def best(self) -> Params | None:
        """The parameters that scored highest on the whole tape, if any ran well."""
        best = next((run["params"] for run in self.runs if run["status"] == "ok"), None)
        return best and {name: best[name] for name in self._result.grid}

    @cached_property
    def table(self) -> pa.Table:
        """A row for each run, the best first: its parameters, then its main figures."""
        columns = {}
        for name in self._result.grid:
            values = [run["params"][name] for run in self.runs]
            is_uniform = {type(value) for value in values} in ({bool}, {int}, {float})
            label = f"param_{name}" if name in _RUN_COLUMNS else name
            columns[label] = values if is_uniform else list(map(format_value, values))
        for name in self._result.rule_grid:
            columns[name] = [run["changed_rules"][name] for run in self.runs]
        columns |= {name: [run[name] for run in self.runs] for name in _RUN_COLUMNS}
        return pa.table(columns | {"t": [run["luck"] and run["luck"]["t"] for run in self.runs]})

    def __repr__(self) -> str:
        return f"<sweep of {self._result.bot}: {len(self.runs)} runs, best {self.best}>"

    def _repr_html_(self) -> str:
        head, rows = drawing.run_rows(self._result)
        problems = dict.fromkeys(problem for run in self.runs for problem in run["problems"])
        parts = [drawing.table(head, rows[:MAX_ROWS]), drawing.heat_map(self._result)]
        notes = [*list(problems)[:MAX_ROWS], *self.warnings]
        parts += [drawing.paragraphs([*drawing.best_luck_sentences(self._result), *notes])]
        if walk := self._result.walk_forward:
            scores = drawing.walk_scores(walk)
            parts += [drawing.table(*drawing.fold_rows(walk))]
            parts += [drawing.table(scores, [scores.values()])]
            parts += [drawing.paragraphs([walk.verdict])]
        return "".join(parts)
