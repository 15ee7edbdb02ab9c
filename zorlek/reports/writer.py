"""A backtest or a sweep as one HTML file that needs no server, database or network."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import django
import numpy as np
from django.conf import settings
from django.template import Context, Engine
from django.utils.safestring import mark_safe

from arena.tape.block import TapeSource
from arena.tape.coverage import coverage
from arena.tape.slices import end_of_day, take, until
from seasons.rules import DAY, micros
from zorlek.lib.resources import STATIC_DIR, TEMPLATES_DIR
from zorlek.reports.chart_data import ChartData
from zorlek.reports.charts import RunCharts, plot_charts, signal_charts
from zorlek.reports.histories import PriceHistory, add_prices
from zorlek.research import drawing
from zorlek.research.backtests.figures import BacktestResult
from zorlek.research.backtests.runs import FinishedRun
from zorlek.research.bots.params import format_params
from zorlek.research.experiments.stress import StressResult
from zorlek.research.experiments.sweeps import SweepResult

MAX_MARKETS = 12
LOG_SHOWN = 20_000  # characters
_STYLES = (
    "vendor/pico/pico.min.css",
    "vendor/uplot/uPlot.min.css",
    *(f"css/{name}.css" for name in ("theme", "components", "charts", "frame")),
)
_SCRIPTS = ("vendor/uplot/uPlot.iife.min.js", "js/charts.js")


def write_report(
    path: Path, run: FinishedRun, result: BacktestResult, journal: Iterable[bytes]
) -> None:
    tape, rules, summary = run.conditions.tape, run.conditions.rules, run.summary
    data, cash = ChartData.of(tape), micros(rules.starting_cash)
    for _ in data.grow(tape, journal, summary.reached_ts, all_trades=True):
        pass
    run_charts = RunCharts(data, cash, tape.markets, coverage(tape).outages)
    markets = run_charts.markets
    prices = _prices(tape, [each.number for each in markets[:MAX_MARKETS]], summary.reached_ts)
    drawn = []
    for market in markets[:MAX_MARKETS]:
        charts = run_charts.market(market, prices[market.number], data.trades[market.number])
        drawn.append((market, charts, signal_charts(tape.signals, market, charts["prices"])))
    context = {
        "kind": "backtest",
        "params": format_params(result.figures.params),
        "rules": rules,
        "run": summary,
        "luck": result.figures.luck,
        "pnl": summary.equity - cash,
        "score": result.figures.score_parts,
        "run_charts": run_charts,
        "versus": result.versus and _both_closes(result, result.versus[0]),
        "plots": plot_charts(run.plots),
        "split": run.attribution,
        "desk": result.desk and drawing.desk_rows(result.desk),
        "markets": markets,
        "drawn": drawn,
        "fills": run_charts.fills(),
        "log": run.log[-LOG_SHOWN:],
        "scripts": _joined(_SCRIPTS),
    }
    _write(path, "runs/report.html", result, context)


def write_sweep_report(path: Path, sweep: SweepResult) -> None:
    walk = sweep.walk_forward
    context = {
        "kind": "sweep",
        "walk": walk,
        "scores": walk and drawing.walk_scores(walk),
        "folds": walk and drawing.fold_rows(walk),
        "heat_map": mark_safe(drawing.heat_map(sweep)),
        "runs": drawing.run_rows(sweep),
        "varied": len(sweep.grid) + len(sweep.rule_grid),
        "luck": drawing.best_luck_sentences(sweep),
        "problems": drawing.problems_of(sweep),
    }
    _write(path, "runs/sweep_report.html", sweep, context)


def write_stress_report(path: Path, stress: StressResult) -> None:
    context = {
        "kind": "stress test",
        "params": format_params(stress.main_run.params),
        "runs": drawing.condition_rows(stress),
    }
    _write(path, "runs/stress_report.html", stress, context)


def _prices(tape: TapeSource, numbers: list[int], last_ts: int) -> dict[int, PriceHistory]:
    histories: dict[int, PriceHistory] = {}
    facts = list(tape.markets.values())
    for block in until(tape.blocks(), last_ts):
        add_prices(histories, take(block, np.isin(block.market, numbers)), facts)
    return histories


def _both_closes(result: BacktestResult, other: BacktestResult) -> dict[str, Any]:
    first, last = result.setup.tape["first_ts"], result.setup.tape["last_ts"]
    cash = result.setup.cash
    ends = [first, *range(end_of_day(first), last, DAY), last]
    series = [
        {"label": run.bot, "x": ends[: len(run.closes) + 1], "values": [cash, *run.closes]}
        for run in (result.figures, other.figures)
    ]
    return {"series": series, "format": "money", "height": 240}


def _write(path: Path, template: str, result: drawing.AnyResult, context: dict[str, Any]) -> None:
    tape = result.setup.tape
    context |= {
        "document": result.to_json(),
        "labels": {"simulated": tape["simulated"], "assumed_spread": tape["spread"]},
        "styles": re.sub(r'url\("\.\./([^"]+)"\)', _embedded, _joined(_STYLES)),
    }
    path.write_text(_engine().get_template(template).render(Context(context)), "utf-8")


def _engine() -> Engine:
    if not settings.configured:
        settings.configure(USE_I18N=False)
        django.setup()
    builtins = [f"zorlek.reports.templatetags.{name}" for name in ("charts", "figures", "times")]
    return Engine(dirs=[str(TEMPLATES_DIR)], builtins=builtins)


def _joined(names: Iterable[str]) -> str:
    return "\n".join((STATIC_DIR / name).read_text("utf-8") for name in names)


def _embedded(link: re.Match[str]) -> str:
    kind = "image/svg+xml" if link[1].endswith(".svg") else "font/woff2"
    data = base64.b64encode((STATIC_DIR / link[1]).read_bytes()).decode()
    return f'url("data:{kind};base64,{data}")'
