"""Results as rows of text, and as HTML with no scripts, which every notebook can show."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from html import escape
from typing import Any

from seasons.rules import DAY
from zorlek.research.backtests.runs import Document
from zorlek.research.bots.params import format_params, format_value
from zorlek.research.experiments.walk_forward import IDLE

MOST_ROWS = 10
MOST_CELLS = 40  # along each side of a heat map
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
        (_MARGIN, bottom + 16, "start", day(ts[0])),
        (right, bottom + 16, "end", day(ts[-1])),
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


def day(ts: int) -> str:
    return f"{datetime.fromtimestamp(ts, UTC):%Y-%m-%d}"


def _minute(ts: int) -> str:
    return f"{datetime.fromtimestamp(ts, UTC):%Y-%m-%d %H:%M}"


def heat_map(sweep: Document) -> str:
    """The score by the two parameters with the most values, at the best of any others."""
    grid, runs = sweep["grid"] | sweep["rule_grid"], sweep["runs"]
    if not grid:
        return ""
    varied = [name for name in grid if len(grid[name]) > 1] or list(grid)
    chosen = sorted(varied, key=lambda name: -len(grid[name]))[:2]
    *down, across = [name for name in varied if name in chosen]
    best: dict[tuple[str, ...], float | None] = {}
    for run in runs:  # the best come first
        place = tuple(format_value(settings_of(run)[name]) for name in (*down, across))
        best.setdefault(place, run["score"] if run["status"] == "ok" else None)
    columns = _labels(grid[across], [place[-1] for place in best])
    rows = [(each,) for each in _labels(grid[down[0]], [p[0] for p in best])] if down else [()]
    reach = max([1.0, *(abs(each - IDLE) for each in best.values() if each is not None)])

    def cell(place: tuple[str, ...]) -> str:
        if (score := best.get(place)) is None:
            return f'<td style="text-align:center">{"failed" if place in best else ""}</td>'
        colour = "34,160,100" if score > IDLE else "220,80,60"
        shade = f"background:rgba({colour},{0.6 * abs(score - IDLE) / reach:.2f})"
        return f'<td style="text-align:center;{shade}">{score:.1f}</td>'

    corner = " \\ ".join([*down, across])
    head = "".join(f'<th scope="col" style="text-align:center">{escape(c)}</th>' for c in columns)
    body = "".join(
        f'<tr><th scope="row">{escape(row[0] if row else "Score")}</th>'
        f"{''.join(cell((*row, column)) for column in columns)}</tr>"
        for row in rows
    )
    others = [name for name in varied if name not in chosen]
    caption = f"Green beats doing nothing ({IDLE:.0f}), and red does not."
    caption += f" Each cell is the best over {', '.join(others)}." if others else ""
    return (
        f'<table class="heat-map"><caption style="caption-side:bottom;text-align:left">'
        f'{escape(caption)}</caption><tr><th scope="col">{escape(corner)}</th>{head}</tr>{body}'
        "</table>"
    )


def _labels(values: list[Any], best_first: list[str]) -> list[str]:
    shown = list(dict.fromkeys(best_first))[:MOST_CELLS]
    return [label for label in map(format_value, values) if label in shown]


def settings_of(run: Document) -> Document:
    """What tells one of a sweep's runs from the others."""
    return dict(run["params"] | run["changed_rules"])


def luck_of(run: Document) -> list[str]:
    return [run["luck"]["sentence"]] if run["luck"] else []


def luck_of_best(sweep: Document) -> list[str]:
    return [f"The best run. {sentence}" for run in sweep["runs"][:1] for sentence in luck_of(run)]


def run_rows(sweep: Document) -> tuple[list[str], list[list[str]]]:
    """The heading and rows of a sweep's table, for the terminal, the report and notebooks."""
    names, cash = [*sweep["grid"], *sweep["rule_grid"]], sweep["rules"]["starting_cash"]
    return [*names, *_FIGURES], [
        [
            *(format_value(settings_of(run)[name]) for name in names),
            *_figures(run, run["changed_rules"].get("starting_cash", cash)),
        ]
        for run in sweep["runs"]
    ]


def condition_rows(stress: Document) -> tuple[list[str], list[list[str]]]:
    cash = stress["rules"]["starting_cash"]
    return ["Condition", *_FIGURES], [[r["condition"], *_figures(r, cash)] for r in stress["runs"]]


def tape_rows(document: Document) -> tuple[list[str], list[list[str]]]:
    """A sweep stands by its best run, and a stress test by its plain one."""
    return ["Tape", *_FIGURES], [
        [result["tape_name"], *_figures(run, result["rules"]["starting_cash"])]
        for result in document["tapes"]
        for run in result.get("runs", [result])[:1]
    ]


def _figures(run: Document, cash: float) -> list[str]:
    if run["status"] != "ok":
        return [run["reason"] or run["status"], *[""] * (len(_FIGURES) - 1)]
    return [
        f"{run['score']:.2f}",
        f"{run['equity'] - cash:+,.2f}",
        f"{run['luck']['t']:z.1f}",
        f"{run['score_parts']['drawdown']:.2%}",
        f"{run['fills']:,}",
        str(run["trading_days"]),
    ]


def desk_rows(bots: list[Document]) -> tuple[list[str], list[list[str]]]:
    rows = []
    for bot in bots:
        name = f"{bot['bot']} ({bot['reason']})" if bot["reason"] else bot["bot"]
        counts = (f"{bot[kind]:,}" for kind in ("wins", "draws", "losses"))
        rated = (f"{bot['edge']:+.2%}", str(int(bot["rating"]))) if bot["rating"] else ("", "")
        rows.append([name, *counts, f"{bot['equity']:,.2f}", *rated])
    return ["At the desk", "Won", "Drawn", "Lost", "Equity", "Mean edge", "Rating"], rows


def fold_rows(walk: Document) -> tuple[list[str], list[list[str]]]:
    is_daily = all(fold["from"] % DAY == 0 for fold in walk["folds"])
    written = day if is_daily else _minute
    return ["Scored on", "Chosen on the tape before", "Score before", "Score then"], [
        [
            f"{written(fold['from'])} to {written(fold['to'] - 1)}",
            format_params(fold["params"] or {}),
            _score(fold["in_sample"]),
            _score(fold["out_of_sample"]),
        ]
        for fold in walk["folds"]
    ]


def walk_scores(walk: Document) -> dict[str, str]:
    names = {"in_sample": "Best in sample", "out_of_sample": "Out of sample"}
    return {label: _score(walk[key]) for key, label in (names | {"idle": "Doing nothing"}).items()}


def _score(score: float | None) -> str:
    return "none" if score is None else f"{score:.2f}"
