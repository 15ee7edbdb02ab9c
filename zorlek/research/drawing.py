"""Results as rows of text, and as HTML with no scripts, which every notebook can show."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from html import escape
from typing import Any

from seasons.rules import DAY
from zorlek.research.backtests.figures import BacktestResult, DeskRecord, Figures
from zorlek.research.bots.params import format_params, format_value
from zorlek.research.experiments.stress import StressResult
from zorlek.research.experiments.sweeps import SweepResult
from zorlek.research.experiments.walk_forward import IDLE_SCORE, WalkForward

AnyResult = BacktestResult | SweepResult | StressResult
TextTable = tuple[list[str], list[list[str]]]  # a table's heading and its rows

MAX_CELLS = 40  # along each side of a heat map
_FIGURES = ("Score", "PnL", "Luck t", "Drawdown", "Fills", "Trading days")
_WIDTH, _HEIGHT, _MARGIN = 640, 130, 70


def line_chart(title: str, ts: Sequence[int], values: Sequence[float]) -> str:
    if not ts:
        return ""
    low, high, span = min(values), max(values), ts[-1] - ts[0] or 1
    points = " ".join(
        f"{_MARGIN + (x - ts[0]) / span * _WIDTH:.0f},"
        f"{22 + ((high - y) / (high - low) if high > low else 0.5) * _HEIGHT:.0f}"
        for x, y in zip(ts, values, strict=True)
    )
    right, bottom = _MARGIN + _WIDTH, _HEIGHT + 22
    labels = (
        (_MARGIN, 12, "start", title),
        (_MARGIN - 6, 26, "end", f"{high:,.6g}"),
        (_MARGIN - 6, bottom, "end", f"{low:,.6g}"),
        (_MARGIN, bottom + 16, "start", _date(ts[0])),
        (right, bottom + 16, "end", _date(ts[-1])),
    )
    texts = (f'<text x="{x}" y="{y}" text-anchor="{a}">{escape(t)}</text>' for x, y, a, t in labels)
    return (
        f'<svg role="img" aria-label="{escape(title)}" viewBox="0 0 {right + 2} {bottom + 26}" '
        f'width="{right}" font-size="11" fill="currentColor" style="display:block;max-width:100%">'
        f'<polyline points="{points}" fill="none" stroke="#3b82c4" stroke-width="1.5"/>'
        f"{''.join(texts)}</svg>"
    )


def table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    def cells(tag: str, values: Iterable[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(each))}</{tag}>' for each in values)}</tr>"

    return f"<table>{cells('th', head)}{''.join(cells('td', row) for row in rows)}</table>"


def paragraphs(sentences: Iterable[str]) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)


def _date(ts: int, with_time: bool = False) -> str:
    return datetime.fromtimestamp(ts, UTC).strftime("%Y-%m-%d %H:%M" if with_time else "%Y-%m-%d")


def heat_map(sweep: SweepResult) -> str:
    """The score by the two parameters with the most values, at the best of any others."""
    grid, runs = sweep.grid | sweep.rule_grid, sweep.runs
    if not grid:
        return ""
    varied = [name for name in grid if len(grid[name]) > 1] or list(grid)
    chosen = sorted(varied, key=lambda name: -len(grid[name]))[:2]
    *down, across = [name for name in varied if name in chosen]
    best: dict[tuple[str, ...], float | None] = {}
    for run in runs:  # the best come first
        place = tuple(format_value(run.settings[name]) for name in (*down, across))
        best.setdefault(place, run.figures.score)
    columns = _labels(grid[across], [place[-1] for place in best])
    rows = [(each,) for each in _labels(grid[down[0]], [p[0] for p in best])] if down else [()]
    reach = max([1.0, *(abs(each - IDLE_SCORE) for each in best.values() if each is not None)])

    def cell(place: tuple[str, ...]) -> str:
        if (score := best.get(place)) is None:
            return f'<td style="text-align:center">{"failed" if place in best else ""}</td>'
        colour = "34,160,100" if score > IDLE_SCORE else "220,80,60"
        shade = f"background:rgba({colour},{0.6 * abs(score - IDLE_SCORE) / reach:.2f})"
        return f'<td style="text-align:center;{shade}">{score:.1f}</td>'

    corner = " \\ ".join([*down, across])
    head = "".join(f'<th scope="col" style="text-align:center">{escape(c)}</th>' for c in columns)
    body = "".join(
        f'<tr><th scope="row">{escape(row[0] if row else "Score")}</th>'
        f"{''.join(cell((*row, column)) for column in columns)}</tr>"
        for row in rows
    )
    others = [name for name in varied if name not in chosen]
    caption = f"Green beats doing nothing ({IDLE_SCORE:.0f}), and red does not."
    caption += f" Each cell is the best over {', '.join(others)}." if others else ""
    return (
        f'<table class="heat-map"><caption style="caption-side:bottom;text-align:left">'
        f'{escape(caption)}</caption><tr><th scope="col">{escape(corner)}</th>{head}</tr>{body}'
        "</table>"
    )


def _labels(values: list[Any], best_first: list[str]) -> list[str]:
    shown = list(dict.fromkeys(best_first))[:MAX_CELLS]
    return [label for label in map(format_value, values) if label in shown]


def luck_sentences(run: Figures | None) -> list[str]:
    return [run.luck.sentence] if run and run.luck else []


def best_luck_sentences(sweep: SweepResult) -> list[str]:
    return [f"The best run. {sentence}" for sentence in luck_sentences(sweep.main_run)]


def problems_of(sweep: SweepResult) -> list[tuple[str, str]]:
    """The settings of each run that did not end well, and why it did not."""
    failed = (run for run in sweep.runs if run.figures.problems)
    return [(format_params(run.settings), run.figures.problems[0]) for run in failed]


def run_rows(sweep: SweepResult) -> TextTable:
    """The heading and rows of a sweep's table, for the terminal, the report and notebooks."""
    names, cash = [*sweep.grid, *sweep.rule_grid], sweep.setup.cash
    return [*names, *_FIGURES], [
        [
            *(format_value(run.settings[name]) for name in names),
            *_figures(run.figures, run.changed_rules.get("starting_cash", cash)),
        ]
        for run in sweep.runs
    ]


def condition_rows(stress: StressResult) -> TextTable:
    rows = [[name, *_figures(run, stress.setup.cash)] for name, run in stress.runs.items()]
    return ["Condition", *_FIGURES], rows


def tape_rows(results: Mapping[str, AnyResult]) -> TextTable:
    return ["Tape", *_FIGURES], [
        [name, *_figures(result.main_run, result.setup.cash)]
        for name, result in results.items()
        if result.main_run
    ]


def _figures(run: Figures, cash: float) -> list[str]:
    if not (run.luck and run.score_parts):
        return [run.reason or run.status, *[""] * (len(_FIGURES) - 1)]
    return [
        f"{run.score:.2f}",
        f"{run.equity - cash:+,.2f}",
        f"{run.luck.t:z.1f}",
        f"{run.score_parts.drawdown:.2%}",
        f"{run.fills:,}",
        str(run.trading_days),
    ]


def desk_rows(bots: list[DeskRecord]) -> TextTable:
    rows = []
    for bot in bots:
        name = f"{bot.bot} ({bot.reason})" if bot.reason else bot.bot
        counts = (f"{count:,}" for count in (bot.wins, bot.draws, bot.losses))
        rated = (f"{bot.edge:+.2%}", str(int(bot.rating))) if bot.rating else ("", "")
        rows.append([name, *counts, f"{bot.equity:,.2f}", *rated])
    return ["At the desk", "Won", "Drawn", "Lost", "Equity", "Mean edge", "Rating"], rows


def fold_rows(walk: WalkForward) -> TextTable:
    with_time = any(each.fold.start % DAY for each in walk.folds)
    return ["Scored on", "Chosen on the tape before", "Score before", "Score then"], [
        [
            f"{_date(each.fold.start, with_time)} to {_date(each.fold.stop - 1, with_time)}",
            format_params(each.params or {}),
            _score(each.in_sample),
            _score(each.out_of_sample),
        ]
        for each in walk.folds
    ]


def walk_scores(walk: WalkForward) -> dict[str, str]:
    return {
        "Best in sample": _score(walk.in_sample),
        "Out of sample": _score(walk.out_of_sample),
        "Doing nothing": _score(walk.idle),
    }


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:.2f}"
