"""A backtest's result for a person to read."""

from datetime import UTC, datetime

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ratings.scoring.composite import Score
from zorlek.research.result import Result

LOG_LINES = 20


def show(result: Result, log: str) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if result["calls"] is not None:
        console.print(_heading(result), soft_wrap=True)
    if result["calls"]:
        console.print(_figures(result), _parts(Score(**result["score_parts"])), sep="\n")
        if result["desk"]:
            console.print(_desk(result["desk"]))
    if result["status"] != "ok":
        console.print(Text(result["status"].title(), "bold red"), f"({result['reason']})")
    for problem in result["problems"]:
        console.print(f"  {problem}", soft_wrap=True)
    for warning in result["warnings"]:
        console.print(Text("Warning:", "yellow"), warning, soft_wrap=True)
    if log and (result["lost"] or result["reason"]):
        console.print("\nThe end of its log (--log F writes all of it):", style="bold")
        for line in log.splitlines()[-LOG_LINES:]:
            console.print(f"  {line:.300}", soft_wrap=True)
    elif log:
        console.print("The bot printed something, which --log F writes to a file.")


def _heading(result: Result) -> Text:
    tape = result["tape"]
    first, last = (datetime.fromtimestamp(tape[end], UTC) for end in ("first_ts", "last_ts"))
    kind = "simulated market" if tape["simulated"] else "market"
    markets = f"{tape['markets']} {kind}{'' if tape['markets'] == 1 else 's'}"
    span = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
    notes = tape["notes"]
    if tape["simulated"]:
        notes = ["These prices are made up. For 35 days of real ones, add --tape sample."]
    about = "".join(f"{note}\n" for note in notes)
    return Text.assemble((result["bot"], "bold"), f" on {markets}, {span}\n", (about, "dim"))


def _figures(result: Result) -> Table:
    rules, rejections = result["rules"], result["rejections"]
    pnl = result["equity"] - rules["starting_cash"]
    change = Text(
        f"{pnl:+,.2f} ({pnl / rules['starting_cash']:+.2%})", "red" if pnl < 0 else "green"
    )
    rejected = ", ".join(f"{count:,} {code}" for code, count in rejections.items())
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    table.add_row("Equity", Text.assemble(f"{result['equity']:,.2f}  ", change))
    table.add_row("Fills", f"{result['fills']:,}, with {result['fees']:,.2f} in fees")
    table.add_row("Rejected", rejected or "none")
    table.add_row(
        "Calls", f"{result['calls']:,} in {result['replay_seconds']:.2f} s, {result['lost']:,} lost"
    )
    table.add_row(
        "Trading days", f"{result['trading_days']} (a rank needs {rules['min_trading_days']})"
    )
    table.add_row("Journal", result["journal_hash"])
    table.add_row()
    return table


def _parts(score: Score) -> Table:
    table = _table("Score", "Measure", "Points")
    for part in score.parts:
        measure = f"{part.measure:.2f}" if part.name == "Sharpe" else f"{part.measure:.2%}"
        table.add_row(part.name, measure, f"{part.points:.2f} / {part.most:3}")
    table.add_row("Total (idle: 40)", "", f"{score.total:.2f} / 100", style="bold")
    return table


def _desk(bots: list[Result]) -> Table:
    table = _table("\nAt the desk", "Won", "Drawn", "Lost", "Equity")
    for bot in bots:
        name = f"{bot['bot']} ({bot['reason']})" if bot["reason"] else bot["bot"]
        counts = (f"{bot[kind]:,}" for kind in ("wins", "draws", "losses"))
        table.add_row(name, *counts, f"{bot['equity']:,.2f}")
    return table


def _table(first: str, *numbers: str) -> Table:
    columns = (Column(name, justify="right") for name in numbers)
    return Table(first, *columns, box=None, pad_edge=False, padding=(0, 2))
