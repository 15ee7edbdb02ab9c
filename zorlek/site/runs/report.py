"""The run page as one HTML file that needs no server, database or network."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

import django
from django.conf import settings
from django.template import Context, Engine

from arena.engine.results import Summary
from arena.tape.block import TapeSource
from arena.tape.coverage import coverage
from ratings.scoring.composite import score
from seasons.rules import Rules, micros
from zorlek.lib.resources import STATIC_DIR, TEMPLATES_DIR
from zorlek.site.runs.chart_data import ChartData
from zorlek.site.runs.charts import RunCharts

MOST_MARKETS = 40
_STYLES = (
    "vendor/pico/pico.min.css",
    "vendor/uplot/uPlot.min.css",
    *(f"css/{name}.css" for name in ("theme", "components", "charts", "frame")),
)
_SCRIPTS = ("vendor/uplot/uPlot.iife.min.js", "js/charts.js")


def write_report(
    path: Path,
    name: str,
    tape: TapeSource,
    rules: Rules,
    seed: int,
    summary: Summary,
    journal: Iterable[bytes],
) -> None:
    data, cash = ChartData.of(tape), micros(rules.starting_cash)
    for _ in data.grow(tape, journal, summary.reached_ts):
        pass
    covered = coverage(tape)
    run_charts = RunCharts(data, cash, tape.markets, covered.outages)
    markets = run_charts.markets()
    context = {
        "name": name,
        "tape": tape,
        "labels": {"simulated": tape.origin.simulated, "assumed_spread": tape.origin.spread},
        "notes": tape.origin.notes + covered.notes,
        "rules": rules,
        "seed": seed,
        "run": summary,
        "pnl": summary.equity - cash,
        "score": score(cash, summary.closes),
        "run_charts": run_charts,
        "markets": markets,
        "drawn": [
            (market, run_charts.market(market.market_id)) for market in markets[:MOST_MARKETS]
        ],
        "fills": run_charts.fills(),
        "styles": re.sub(r'url\("\.\./([^"]+)"\)', _embedded, _joined(_STYLES)),
        "scripts": _joined(_SCRIPTS),
    }
    path.write_text(_engine().get_template("runs/report.html").render(Context(context)), "utf-8")


def _engine() -> Engine:
    if not settings.configured:
        settings.configure(USE_I18N=False)
        django.setup()
    builtins = [f"zorlek.site.templatetags.{name}" for name in ("charts", "figures", "times")]
    return Engine(dirs=[str(TEMPLATES_DIR)], builtins=builtins)


def _joined(names: Iterable[str]) -> str:
    return "\n".join((STATIC_DIR / name).read_text("utf-8") for name in names)


def _embedded(link: re.Match[str]) -> str:
    kind = "image/svg+xml" if link[1].endswith(".svg") else "font/woff2"
    data = base64.b64encode((STATIC_DIR / link[1]).read_bytes()).decode()
    return f'url("data:{kind};base64,{data}")'
