"""Backtests, sweeps and stress tests as text for a terminal."""

from collections.abc import Mapping
from datetime import UTC, datetime

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ratings.scoring.composite import Score
from zorlek.cli.terminal import plain_console, show_log_end, text_table
from zorlek.research.backtests.conditions import Setup
from zorlek.research.backtests.figures import BacktestResult, Figures, equity_notes
from zorlek.research.backtests.fills import HORIZONS
from zorlek.research.bots.params import Params, format_params
from zorlek.research.drawing import (
    AnyResult,
    best_luck_sentences,
    condition_rows,
    desk_rows,
    fold_rows,
    luck_sentences,
    problems_of,
    run_rows,
    tape_rows,
    walk_scores,
)
from zorlek.research.experiments.stress import StressResult
from zorlek.research.experiments.sweeps import SweepResult

MARKET_ROWS = 3  # of the best, and of the worst
SWEEP_ROWS = 20
SWEEP_PROBLEMS = 5


def show_backtest(result: BacktestResult, log: str = "") -> None:
    console, run = plain_console(), result.figures
    console.print(_heading(run.bot, run.entry, run.params, result.setup))
    if run.calls:
        console.print(_run_table(run, result.setup))
        if run.score_parts:
            console.print(_score_table(run.score_parts))
            console.print("", *luck_sentences(run), style="bold", sep="\n")
        if run.fills:
            _show_attribution(console, run)
        if result.desk:
            console.print("", text_table(*desk_rows(result.desk)), sep="\n")
    if result.versus:
        other, comparison = result.versus
        theirs = _side_by_side(other)
        rows = [[name, ours, theirs[name]] for name, ours in _side_by_side(result).items()]
        console.print("", text_table(["Side by side", run.bot, other.figures.bot], rows), sep="\n")
        console.print(*other.figures.problems, comparison.verdict)
    show_verdict(run)
    if log and (run.lost or run.reason):
        show_log_end(console, log)
    elif log:
        console.print("The bot printed something, which --log F writes to a file.")


def show_verdict(run: Figures, with_entry: bool = False) -> None:
    console = plain_console()
    if not run.ok:
        console.print(Text(run.status.title(), "bold red"), f"({run.reason})")
    if with_entry and run.entry:
        console.print(f"  Entry class: {run.entry}")
    for problem in run.problems:
        console.print(f"  {problem}")
    _warn(console, run.warnings)


def show_sweep(sweep: SweepResult) -> None:
    console, runs = plain_console(), sweep.runs
    console.print(_heading(sweep.bot, sweep.entry, {}, sweep.setup))
    head, rows = run_rows(sweep)
    console.print(text_table(head, rows[:SWEEP_ROWS]))
    if len(rows) > SWEEP_ROWS:
        console.print(f"and {len(rows) - SWEEP_ROWS:,} more, which --json and --report list.")
    if sweep.combinations < sweep.grid_size:
        console.print(f"Drawn at random from {sweep.grid_size:,} combinations.")
    for sentence in best_luck_sentences(sweep):
        console.print(sentence)
    for settings, problem in problems_of(sweep)[:SWEEP_PROBLEMS]:
        console.print(f"  {settings}: {problem}")
    _warn(console, sweep.warnings)
    if walk := sweep.walk_forward:
        console.print("\nWalking forward", style="bold")
        console.print(text_table(*fold_rows(walk), left=2))
        scores = walk_scores(walk)
        console.print("", text_table(scores, [list(scores.values())], left=0), sep="\n")
        console.print(walk.verdict, style="bold")
    elif sweep.interrupted:
        done = f"{len(runs):,} of {sweep.combinations:,}"
        console.print(f"Stopped early, with {done} combinations done.", style="bold")
    elif len(runs) > 1 and sweep.status == "ok" and not sweep.rule_grid:
        hint = "The best of many is partly luck. --folds 3 tests it on days that it has not seen."
        console.print(f"\nDoing nothing scores 40. {hint}")


def show_stress(stress: StressResult) -> None:
    console, plain = plain_console(), stress.main_run
    console.print(_heading(stress.bot, stress.entry, plain.params, stress.setup))
    console.print(text_table(*condition_rows(stress)))
    problems = [f"  {name}: {run.problems[0]}" for name, run in stress.runs.items() if run.problems]
    for problem in problems[:SWEEP_PROBLEMS]:
        console.print(problem)
    _warn(console, stress.warnings)
    console.print("", *luck_sentences(plain), sep="\n")
    console.print(stress.verdict, style="bold")


def show_tapes(results: Mapping[str, AnyResult], scores: dict[str, float] | None) -> None:
    console = plain_console()
    console.print("", text_table(*tape_rows(results)), sep="\n")
    if scores:
        spread = "The scores run from {lowest:.2f} to {highest:.2f}, with a median of {median:.2f}."
        console.print(spread.format(**scores), style="bold")


def _show_attribution(console: Console, run: Figures) -> None:
    split, markets = run.attribution, list(run.markets.items())
    parts = "PnL is {spread:+,.2f} of spread, less {fees:,.2f} of fees, and {drift:+,.2f} of drift."
    console.print("", parts.format(**vars(split)), sep="\n")
    rows = [[market_id, f"{pnl:+,.2f}"] for market_id, pnl in markets]
    if (hidden := len(rows) - 2 * MARKET_ROWS) > 1:
        rest = sum(pnl for _, pnl in markets[MARKET_ROWS:-MARKET_ROWS])
        rows[MARKET_ROWS:-MARKET_ROWS] = [[f"{hidden:,} others", f"{rest:+,.2f}"]]
    console.print(text_table(["Market", "PnL"], rows))
    moves = [
        [
            each.role,
            *("not measurable" if m is None else f"{m:+z.4f}" for m in each.moves.values()),
        ]
        for each in split.markouts or ()
    ]
    console.print("", text_table(["Mark after fills", *HORIZONS], moves), sep="\n")


def _side_by_side(result: BacktestResult) -> dict[str, str]:
    run, score = result.figures, result.figures.score_parts
    return {
        "Score": f"{score.total:.2f}" if score else run.status,
        "PnL": f"{run.equity - result.setup.cash:+,.2f}",
        "Max drawdown": f"{score.drawdown:.2%}" if score else "",
        "Sharpe": f"{score.sharpe:.2f}" if score else "",
        "Luck": run.luck.verdict if run.luck else "",
        "Fills": f"{run.fills:,}",
        "Fees": f"{run.fees:,.2f}",
        "Trading days": str(run.trading_days),
    }


def _warn(console: Console, warnings: list[str]) -> None:
    for warning in warnings:
        console.print(Text("Warning:", "yellow"), warning)


def _heading(bot: str, entry: str, params: Params, setup: Setup) -> Text:
    tape = setup.tape
    first, last = (datetime.fromtimestamp(tape[end], UTC) for end in ("first_ts", "last_ts"))
    kind = "simulated market" if tape["simulated"] else "market"
    markets = f"{tape['markets']} {kind}{'' if tape['markets'] == 1 else 's'}"
    span = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
    notes = tape["notes"]
    if tape["simulated"]:
        notes = ["These prices are made up. For real ones, see `zorlek tape fetch`."]
    about = "".join(f"{note}\n" for note in notes)
    given = f" with {format_params(params)}" if params else ""
    return Text.assemble(
        (bot, "bold"),
        f" on {markets}, {span}\n",
        f"Class {entry}{given}. Rules: {setup.preset}.\n",
        (about, "dim"),
    )


def _run_table(run: Figures, setup: Setup) -> Table:
    rules, pnl = setup.rules, run.equity - setup.cash
    change = Text(f"{pnl:+,.2f} ({pnl / setup.cash:+.2%})", "red" if pnl < 0 else "green")
    rejected = ", ".join(f"{count:,} {code}" for code, count in run.rejections.items())
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    table.add_row("Equity", Text.assemble(f"{run.equity:,.2f}  ", change))
    for note in equity_notes(run.unpaid, run.unscored):
        table.add_row("", note)
    table.add_row("Fills", f"{run.fills:,}, with {run.fees:,.2f} in fees")
    table.add_row("Rejected", rejected or "none")
    for code, message in run.rejection_examples.items():
        table.add_row("", Text(f"The first {code}: {message}", "dim"))
    table.add_row("Calls", f"{run.calls:,} in {run.replay_seconds:.2f} s, {run.lost:,} lost")
    needed = f" (a rank needs {rules.min_trading_days})" if rules.min_trading_days else ""
    table.add_row("Trading days", f"{run.trading_days}{needed}")
    table.add_row("Journal", run.journal_hash)
    table.add_row()
    return table


def _score_table(score: Score) -> Table:
    table = text_table(["Score", "Measure", "Points"])
    for part in score.parts:
        measure = f"{part.measure:.2f}" if part.name == "Sharpe" else f"{part.measure:.2%}"
        table.add_row(part.name, measure, f"{part.points:.2f} / {part.most:3}")
    table.add_row("Total (idle: 40)", "", f"{score.total:.2f} / 100", style="bold")
    return table
