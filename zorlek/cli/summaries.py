"""Backtests, sweeps and stress tests as text for a terminal."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ratings.scoring.composite import Score
from zorlek.research.backtests.fills import HORIZONS
from zorlek.research.backtests.runs import Document, equity_notes
from zorlek.research.bots.params import format_params
from zorlek.research.drawing import (
    condition_rows,
    desk_rows,
    fold_rows,
    luck_of,
    luck_of_best,
    run_rows,
    settings_of,
    tape_rows,
    walk_scores,
)

LOG_LINES = 20
MARKET_ROWS = 3  # of the best, and of the worst
SWEEP_ROWS = 20
SWEEP_PROBLEMS = 5

_COMPARED: dict[str, Callable[[Document], str]] = {
    "Score": lambda run: f"{run['score']:.2f}" if run["status"] == "ok" else run["status"],
    "PnL": lambda run: f"{run['equity'] - run['rules']['starting_cash']:+,.2f}",
    "Max drawdown": lambda run: _part(run, "drawdown", ".2%"),
    "Sharpe": lambda run: _part(run, "sharpe", ".2f"),
    "Luck": lambda run: run["luck"]["verdict"] if run["luck"] else "",
    "Fills": lambda run: f"{run['fills']:,}",
    "Fees": lambda run: f"{run['fees']:,.2f}",
    "Trading days": lambda run: str(run["trading_days"]),
}


def show_backtest(result: Document, log: str = "") -> None:
    console = _console()
    if "tape" in result:
        console.print(_heading(result), soft_wrap=True)
    if result["calls"]:
        console.print(_figures(result))
        if result["status"] == "ok":
            console.print(_parts(Score(**result["score_parts"])))
            console.print("", *luck_of(result), style="bold", sep="\n", soft_wrap=True)
        if result["fills"]:
            _show_sources(console, result)
        if result["desk"]:
            console.print("", table_of(*desk_rows(result["desk"])), sep="\n")
    if versus := result.get("versus"):
        rows = [[name, show(result), show(versus)] for name, show in _COMPARED.items()]
        console.print("", table_of(["Side by side", result["bot"], versus["bot"]], rows), sep="\n")
        console.print(*versus["problems"], versus["verdict"], soft_wrap=True)
    if result["status"] != "ok":
        console.print(Text(result["status"].title(), "bold red"), f"({result['reason']})")
        if result["entry"] and "tape" not in result:
            console.print(f"  Entry class: {result['entry']}", soft_wrap=True)
    for problem in result["problems"]:
        console.print(f"  {problem}", soft_wrap=True)
    _warn(console, result["warnings"])
    if log and (result["lost"] or result["reason"]):
        console.print("\nThe end of its log (--log F writes all of it):", style="bold")
        for line in log.splitlines()[-LOG_LINES:]:
            console.print(f"  {line:.300}", soft_wrap=True)
    elif log:
        console.print("The bot printed something, which --log F writes to a file.")


def show_sweep(sweep: Document) -> None:
    console, runs = _console(), sweep["runs"]
    console.print(_heading(sweep), soft_wrap=True)
    head, rows = run_rows(sweep)
    console.print(table_of(head, rows[:SWEEP_ROWS]))
    if len(rows) > SWEEP_ROWS:
        console.print(f"and {len(rows) - SWEEP_ROWS:,} more, which --json and --report list.")
    if sweep["combinations"] < sweep["grid_size"]:
        console.print(f"Drawn at random from {sweep['grid_size']:,} combinations.")
    for sentence in luck_of_best(sweep):
        console.print(sentence, soft_wrap=True)
    for run in [run for run in runs if run["problems"]][:SWEEP_PROBLEMS]:
        console.print(f"  {format_params(settings_of(run))}: {run['problems'][0]}", soft_wrap=True)
    _warn(console, sweep["warnings"])
    if walk := sweep["walk_forward"]:
        console.print("\nWalking forward", style="bold")
        console.print(table_of(*fold_rows(walk), left=2))
        scores = walk_scores(walk)
        console.print("", table_of(list(scores), [list(scores.values())], left=0), sep="\n")
        console.print(walk["verdict"], style="bold", soft_wrap=True)
    elif sweep["interrupted"]:
        done = f"{len(runs):,} of {sweep['combinations']:,}"
        console.print(f"Stopped early, with {done} combinations done.", style="bold")
    elif len(runs) > 1 and sweep["status"] == "ok" and not sweep["rule_grid"]:
        hint = "The best of many is partly luck. --folds 3 tests it on days that it has not seen."
        console.print(f"\nDoing nothing scores 40. {hint}", soft_wrap=True)


def show_stress(stress: Document) -> None:
    console, runs = _console(), stress["runs"]
    console.print(_heading(stress), soft_wrap=True)
    console.print(table_of(*condition_rows(stress)))
    for run in [run for run in runs if run["problems"]][:SWEEP_PROBLEMS]:
        console.print(f"  {run['condition']}: {run['problems'][0]}", soft_wrap=True)
    _warn(console, stress["warnings"])
    console.print("", *luck_of(runs[0]), sep="\n", soft_wrap=True)
    console.print(stress["verdict"], style="bold", soft_wrap=True)


def show_tapes(document: Document) -> None:
    console = _console()
    console.print("", table_of(*tape_rows(document)), sep="\n")
    if scores := document["scores"]:
        spread = "The scores run from {lowest:.2f} to {highest:.2f}, with a median of {median:.2f}."
        console.print(spread.format(**scores), style="bold", soft_wrap=True)


def _show_sources(console: Console, result: Document) -> None:
    """Where the PnL came from."""
    split, markets = result["attribution"], list(result["markets"].items())
    parts = "PnL is {spread:+,.2f} of spread, less {fees:,.2f} of fees, and {drift:+,.2f} of drift."
    console.print("", parts.format(**split), sep="\n", soft_wrap=True)
    rows = [[market_id, f"{pnl:+,.2f}"] for market_id, pnl in markets]
    if (hidden := len(rows) - 2 * MARKET_ROWS) > 1:
        rest = sum(pnl for _, pnl in markets[MARKET_ROWS:-MARKET_ROWS])
        rows[MARKET_ROWS:-MARKET_ROWS] = [[f"{hidden:,} others", f"{rest:+,.2f}"]]
    console.print(table_of(["Market", "PnL"], rows))
    moves = [
        [
            each["role"],
            *("not measurable" if m is None else f"{m:+z.4f}" for m in each["moves"].values()),
        ]
        for each in split["markouts"]
    ]
    console.print("", table_of(["Mark after fills", *HORIZONS], moves), sep="\n")


def _part(run: Document, name: str, form: str) -> str:
    return format(run["score_parts"][name], form) if run["score_parts"] else ""


def _console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 200  # a file has no edge at which to cut a table
    return console


def _warn(console: Console, warnings: list[str]) -> None:
    for warning in warnings:
        console.print(Text("Warning:", "yellow"), warning, soft_wrap=True)


def _heading(result: Document) -> Text:
    tape = result["tape"]
    first, last = (datetime.fromtimestamp(tape[end], UTC) for end in ("first_ts", "last_ts"))
    kind = "simulated market" if tape["simulated"] else "market"
    markets = f"{tape['markets']} {kind}{'' if tape['markets'] == 1 else 's'}"
    span = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
    notes = tape["notes"]
    if tape["simulated"]:
        notes = ["These prices are made up. For real ones, see `zorlek tape fetch`."]
    about = "".join(f"{note}\n" for note in notes)
    params = f" with {format_params(result['params'])}" if result.get("params") else ""
    return Text.assemble(
        (result["bot"], "bold"),
        f" on {markets}, {span}\n",
        f"Class {result['entry']}{params}. Rules: {result['preset']}.\n",
        (about, "dim"),
    )


def _figures(result: Document) -> Table:
    rules, rejections = result["rules"], result["rejections"]
    pnl = result["equity"] - rules["starting_cash"]
    change = Text(
        f"{pnl:+,.2f} ({pnl / rules['starting_cash']:+.2%})", "red" if pnl < 0 else "green"
    )
    rejected = ", ".join(f"{count:,} {code}" for code, count in rejections.items())
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    table.add_row("Equity", Text.assemble(f"{result['equity']:,.2f}  ", change))
    for note in equity_notes(result):
        table.add_row("", note)
    table.add_row("Fills", f"{result['fills']:,}, with {result['fees']:,.2f} in fees")
    table.add_row("Rejected", rejected or "none")
    for code, message in result["rejection_examples"].items():
        table.add_row("", Text(f"The first {code}: {message}", "dim"))
    table.add_row(
        "Calls", f"{result['calls']:,} in {result['replay_seconds']:.2f} s, {result['lost']:,} lost"
    )
    needed = f" (a rank needs {rules['min_trading_days']})" if rules["min_trading_days"] else ""
    table.add_row("Trading days", f"{result['trading_days']}{needed}")
    table.add_row("Journal", result["journal_hash"])
    table.add_row()
    return table


def _parts(score: Score) -> Table:
    table = table_of(["Score", "Measure", "Points"])
    for part in score.parts:
        measure = f"{part.measure:.2f}" if part.name == "Sharpe" else f"{part.measure:.2%}"
        table.add_row(part.name, measure, f"{part.points:.2f} / {part.most:3}")
    table.add_row("Total (idle: 40)", "", f"{score.total:.2f} / 100", style="bold")
    return table


def table_of(head: Sequence[str], rows: Sequence[Sequence[str]] = (), left: int = 1) -> Table:
    columns = (
        Column(name, justify="left" if place < left else "right", overflow="fold")
        for place, name in enumerate(head)
    )
    table = Table(*columns, box=None, pad_edge=False, padding=(0, 1))
    for row in rows:
        table.add_row(*row)
    return table
