"""`zorlek paper`: a bot on the live feed, with virtual cash. It only reads from the venue."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from arena.engine.trading.account import Fill
from arena.feeds.listings import UNIVERSE_SIZE, Limits, Listing
from arena.feeds.recorder import LiveTape
from arena.feeds.venue import Venue, current_venue, find_all
from arena.tape.block import MAX_OPEN_MARKETS
from arena.tape.files import open_tape
from arena.tape.summary import span_of
from seasons.rules import ONE, Rules, micros
from zorlek.cli import options
from zorlek.cli.options import AsJson, Bot, check_outputs, output, parse_pairs, slugs_of
from zorlek.cli.summaries import show_backtest
from zorlek.cli.tape.output import report_skipped
from zorlek.cli.tape.recording import refuse_existing, seconds_of, stop_on_signals
from zorlek.cli.tape_runs import fix_string_hashing, load_bot
from zorlek.cli.terminal import say, text_table
from zorlek.lib.errors import InputError
from zorlek.lib.figures import count
from zorlek.lib.text import printable
from zorlek.research.backtests.conditions import Conditions, season_and_rules
from zorlek.research.backtests.runs import run_backtest
from zorlek.research.paper import PaperRun, trade_on_paper

app = typer.Typer()

ROWS_SHOWN = 8
_DIFFERS = (
    "This result is a backtest of the tape, and it differs from the live run. That happens to a "
    "bot that lost calls, that does not repeat itself, or that reads state.end_ts and was "
    "stopped early."
)


@app.command()
def paper(
    bot: Bot,
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    out: Annotated[Path, output("TAPE", "The tape to keep.")] = Path("paper.parquet"),
    market: Annotated[
        list[str] | None,
        typer.Option(metavar="SLUG...", help="Markets or events. Default: the ten busiest."),
    ] = None,
    series: Annotated[
        list[str] | None,
        typer.Option(metavar="SLUG...", help="Every market of these series, as it opens."),
    ] = None,
    season: Annotated[
        str | None, typer.Option(metavar="URL", help="Take a season's rules and markets.")
    ] = None,
    minutes: Annotated[float, typer.Option(metavar="N", help="How long to trade.")] = 60,
    param: options.Param = None,
    as_json: AsJson = False,
    log: Annotated[Path | None, output("F", "Write what the bot printed, and when.")] = None,
    seed: options.Seed = None,
    preset: options.Preset = None,
    rule: options.Rule = None,
    in_process: options.InProcess = False,
) -> None:
    """Run a bot on the live feed with virtual cash. Ctrl-C ends it and keeps the tape."""
    if more and not (market or series):
        raise InputError(f"Put --market, --series or --out before {more[0]}, to say what it is.")
    if market and series:
        raise InputError("Give --series or --market, not both.")
    if out.suffix.lower() == ".csv":
        raise InputError("A CSV lacks the markets' facts that the bot saw. Name a .parquet tape.")
    if bot.is_dir() and out.is_relative_to(bot.resolve()):
        raise InputError(
            f"{out.name} would be in the bot's folder, and be uploaded with it. "
            f"Keep it outside, as with --out {bot / '..' / out.name}."
        )
    seconds = seconds_of(minutes)
    refuse_existing(out)
    check_outputs([out, log], [bot])
    params = parse_pairs("--param", "window=40", param)
    public, rules = season_and_rules(season, preset, parse_pairs("--rule", "taker_fee=0.01", rule))
    if seed is None:
        seed = (public.seed if public else None) or 0
    own = load_bot(bot, in_process, as_json).with_params(params)
    if own.lock is None:
        fix_string_hashing()

    names, slugs = slugs_of(market, more), slugs_of(series, more)
    if public and not (names or slugs):
        slugs = public.series
        names = [] if slugs else public.live_markets()
    venue = current_venue()
    rolling = find_all(venue, slugs)
    listings = [] if rolling else _markets(venue, names, rules, seconds)
    with stop_on_signals(can_force_quit=True) as stop:
        live = LiveTape(venue, listings, seconds, stop, None, rolling, block_seconds=1)
        for warning in own.warnings:
            say(f"Warning: {warning}")
        say(f"Trading on paper, {span_of(live)}. Ctrl-C stops early and keeps the tape.")
        with _live_view(own.name, rules, hidden=own.debugged) as show:
            watched = trade_on_paper(own, rules, seed, live, out, show)
    report_skipped(live.stream.skipped)
    say(f"Wrote {out}: {span_of(live)}.")

    # Run it again on the tape as written: Ctrl-C changes the tape's last second, which is in the
    # journal and which the bot can read.
    run = run_backtest([own], Conditions(open_tape(out), rules, seed))
    result, matches_live = run.result(), watched.agrees_with(run)
    if not matches_live:
        result.figures.warnings.append(_DIFFERS)
    if log:
        log.write_text(run.log, encoding="utf-8")
    if as_json:
        print(json.dumps(result.to_json() | {"matches_live": matches_live}))
    else:
        show_backtest(result, run.log)
    raise typer.Exit(result.status != "ok")


def _markets(venue: Venue, names: list[str], rules: Rules, seconds: int) -> list[Listing]:
    if not names:
        ends_after = int(time.time()) + seconds
        return venue.list_markets(ends_after, UNIVERSE_SIZE, limits=Limits.of(rules))
    found = venue.find_markets(names)
    tradable = [each for each in found if each.tradable]
    if not tradable:
        raise InputError("None of those markets is taking orders. Name one that is open.")
    if len(tradable) > MAX_OPEN_MARKETS:
        raise InputError(f"That is {len(tradable):,} markets. The limit is {MAX_OPEN_MARKETS}.")
    if closed := [each.market_id for each in found if not each.tradable]:
        say(printable(f"Left out, since they take no orders: {', '.join(closed)}."))
    return tradable


@contextmanager
def _live_view(name: str, rules: Rules, hidden: bool) -> Iterator[Callable[[PaperRun], None]]:
    """A terminal is redrawn. A pipe gets each fill, and the equity once a minute."""
    console = Console(file=sys.stderr, highlight=False, markup=False, emoji=False)
    if console.is_terminal and not hidden:
        with Live(
            console=console, transient=True, auto_refresh=False, redirect_stdout=False
        ) as view:
            yield lambda run: view.update(_screen(name, rules, run), refresh=True)
        return
    fills = minute = 0

    def print_changes(run: PaperRun) -> None:
        nonlocal fills, minute
        for fill in run.fills[fills:]:
            say("  ".join(_fill_cells(fill)))
        if len(run.fills) > fills or run.summary.reached_ts // 60 > minute:
            say(_status(rules, run).plain)
        fills, minute = len(run.fills), run.summary.reached_ts // 60

    yield print_changes


def _screen(name: str, rules: Rules, run: PaperRun) -> Group:
    summary, markets = run.summary, count(run.markets, "market")
    counts = (
        f"{summary.calls:,} calls, {summary.lost:,} lost, {summary.fills:,} fills, "
        f"{sum(summary.rejections.values()):,} orders rejected"
    )
    largest = sorted(run.holdings, key=lambda held: -held.worth)[:ROWS_SHOWN]
    positions = [
        [
            *(printable(held.market_id), f"{held.yes:,}", f"{held.no:,}"),
            *(f"{held.worth / ONE:,.2f}", f"{(held.worth - held.cost) / ONE:+,.2f}"),
        ]
        for held in largest
    ]
    if others := len(run.holdings) - len(largest):
        positions.append([f"and {others:,} smaller"])
    fills = [_fill_cells(fill) for fill in reversed(run.fills[-ROWS_SHOWN:])]
    return Group(
        Text.assemble((name, "bold"), f" on {markets}: {counts}"),
        _status(rules, run),
        *(Text(printable(why), "yellow") for why in summary.losses),
        "",
        text_table(["Position", "YES", "NO", "Worth", "PnL"], positions),
        "",
        text_table(["Filled", "Market", "Order", "Price"], fills, left=3),
    )


def _status(rules: Rules, run: PaperRun) -> Text:
    summary = run.summary
    pnl = summary.equity - micros(rules.starting_cash)
    return Text.assemble(
        f"{_clock(summary.reached_ts)}  Equity {summary.equity / ONE:,.2f} ",
        (f"({pnl / ONE:+,.2f})", "red" if pnl < 0 else "green"),
        f", cash {summary.cash / ONE:,.2f}",
    )


def _fill_cells(fill: Fill) -> list[str]:
    order = f"{fill.side} {fill.size:,} {fill.outcome.upper()}"
    return [_clock(fill.ts), printable(fill.market_id), order, f"{fill.price / ONE:.4f}"]


def _clock(ts: int) -> str:
    return f"{datetime.fromtimestamp(ts, UTC):%H:%M:%S} UTC"
