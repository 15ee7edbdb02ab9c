"""`zorlek tape import`: tell what kind each file is, and make one tape of them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from arena.feeds.listings import Listing
from arena.feeds.polymarket import archive, captures
from arena.tape.block import Described, MarketInfo, Origin, TapeSource
from arena.tape.coverage import OUTAGE
from arena.tape.files import is_tape_file, open_tape
from arena.tape.importer.layout import Layout, parse_mapping
from arena.tape.importer.merge import Settlement, merge, merged_origin, read_resolutions
from arena.tape.importer.outcomes import Alias, market_named
from arena.tape.importer.spool import OnePrice
from arena.tape.importer.tabular import Tables
from arena.tape.spreads import spread_notes
from zorlek.cli.tape.output import Out, keep_inputs, report_skipped, save, say
from zorlek.lib.errors import InputError

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(help="CSV, Parquet, JSON lines or websocket frames.")
    ],
    out: Out,
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=THEIRS", help="Name a column, as in bid=top_buy."),
    ] = None,
    spread: Annotated[
        float | None, typer.Option(help="The least spread to assume where a file has one price.")
    ] = None,
    resolutions: Annotated[
        Path | None, typer.Option(help="A table of market_id, payout and ts.")
    ] = None,
    market: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Keep only this market. Repeat for more.")
    ] = None,
    markets: Annotated[
        Path | None, typer.Option(help="A saved Gamma reply that names the markets.")
    ] = None,
    outage_after: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Take a capture's silence of over these seconds for an outage.  [default: 60]",
        ),
    ] = None,
) -> None:
    """Make one tape from recordings that you have."""
    keep_inputs(out, *files, markets, resolutions)
    if spread is not None and not 0.0001 <= spread < 1:
        raise InputError("--spread is in dollars, from 0.0001 to under 1. Two cents is 0.02.")
    options = [("--out", out), ("--resolutions", resolutions), ("--markets", markets)]
    given = [*options, ("--outage-after", outage_after), *(("--market", m) for m in market or ())]
    command = [*map(str, files), *(str(word) for pair in given if pair[1] for word in pair)]
    layout = Layout(parse_mapping(maps or ()), spread, command)

    listings = captures.read_listings(markets) if markets else []
    known, aliases = {each.market_id: each.info for each in listings}, _aliases(listings)
    only = {market_named(name, aliases) for name in market or ()}
    settlement = Settlement(read_resolutions(resolutions, known, aliases)) if resolutions else None
    kinds = defaultdict(list)
    for file in files:
        kinds[_kind(file, mapped=bool(maps))].append(file)

    tapes = [Described(open_tape(file), known) for file in kinds["tape"]]
    recorded, guessed = _recorded(kinds["capture"], kinds["archive"], listings, only, outage_after)
    tables = Tables([(file, file.name) for file in kinds["table"]], layout, known, aliases, only)
    parts: list[TapeSource] = [*tapes, *recorded]
    facts = {name: i for each in parts for name, i in each.markets.items() if i != MarketInfo()}
    if len(parts) == 1 and not (tables.files or only or settlement):
        tape = parts[0]
    else:
        name = files[0].name if len(files) == 1 else "The import"
        name += " with that --market" * bool(only)
        one_price = OnePrice(spread, known | facts) if spread else None
        tape = merge(
            parts, tables.batches(), name, only, settlement, outage_after or OUTAGE, one_price
        )
    if absent := sorted(only - tape.markets.keys()):
        raise InputError(f"No file has a market called {absent[0]!r}.")
    if settlement:
        _refuse_guessed_winners(
            settlement, [m for m in guessed + tables.guessed if m in tape.markets]
        )

    if outage_after and tables.files:
        say("--outage-after does not apply to tables. There a row with no quotes starts an outage.")
    origins = [each.origin for each in parts] + _assumed(tables, settlement, tape)
    tape = Described(tape, known | facts, merged_origin(origins))
    save(tape, out)
    for note in spread_notes(tape):
        say(note)


def _kind(file: Path, mapped: bool) -> str:
    if is_tape_file(file):
        return "tape"
    if mapped:
        return "table"
    if archive.is_archive(file):
        return "archive"
    return "capture" if captures.is_capture(file) else "table"


def _aliases(listings: Sequence[Listing]) -> dict[str, Alias]:
    aliases: dict[str, Alias] = {}
    for each in listings:
        sides = {each.condition_id: None, each.yes_token: False, each.no_token: True}
        aliases |= {name: Alias(each.market_id, is_no) for name, is_no in sides.items() if name}
    return aliases


def _recorded(
    frames: Sequence[Path],
    hours: Sequence[Path],
    listings: Sequence[Listing],
    only: set[str],
    outage_after: int | None,
) -> tuple[list[TapeSource], list[str]]:
    """A tape of each capture and one of the archive's hours, and the markets of a guessed YES."""
    read: list[tuple[TapeSource, captures.Survey]] = []
    if hours:
        conditions = {each.market_id: each.condition_id for each in listings}
        wanted = [conditions.get(name, name) for name in only or conditions]
        tape, survey = archive.read_archive(
            hours, wanted, listings, outage_after or archive.OUTAGE_AFTER
        )
        read.append((Described(tape, {}, Origin(source=archive.SOURCE)), survey))
    for file in frames:
        # A YES token that was guessed for one file must hold for the next.
        earlier = [each for _, survey in read for each in survey.listings.values()]
        read.append(captures.read_capture(file, [*earlier, *listings], outage_after or OUTAGE))

    report_skipped(sum((survey.skipped for _, survey in read), Counter()))
    if guessed := [name for _, survey in read for name in survey.guessed]:
        say(
            f"Nothing names the YES token of {len(guessed)} of the markets, so the smaller "
            "token id was taken. Give --markets to be sure."
        )
    if (outages := sum(survey.outages for _, survey in read)) and not outage_after:
        say(
            f"Long silences taken for outages, so that nothing fills on old quotes: {outages:,}. "
            "If the markets were only quiet, give a longer --outage-after."
        )
    return [tape for tape, _ in read], guessed


def _refuse_guessed_winners(settlement: Settlement, guessed: Sequence[str]) -> None:
    """A result is YES's, so with YES guessed it would pay the loser half of the time."""
    for name in guessed:
        if (result := settlement.resolutions.get(name)) and result.payout != 0.5:
            raise InputError(
                f"{result.place}: nothing says which outcome of {name[:80]!r} is YES, so this "
                "result could pay the loser. Give --markets, with Gamma's record of that market."
            )


def _assumed(tables: Tables, settlement: Settlement | None, tape: TapeSource) -> list[Origin]:
    """Print what the import had to assume, and return the assumptions that the tape stores."""
    assumed = Origin()
    if tables.used_spread:
        assumed = Origin(filled_in=("spread",), spread=tables.layout.spread)
    elif tables.layout.spread:
        say("--spread was not used, since the files have real quotes.")
    for ours, theirs in tables.unread.items():
        say(f"The column {theirs} was not read. If some rows are NO's, give --map {ours}={theirs}.")
    if tables.no_sides:
        say("Rows for the NO outcome were turned into YES prices.")
    if tables.guessed:
        say(
            f"Nothing names the YES outcome of {len(tables.guessed):,} of the markets, so the "
            "smaller token id or the first in the alphabet was taken. Give --markets to be sure."
        )
    if settlement:
        unknown = settlement.resolutions.keys() - tape.markets.keys()
        if len(unknown) == len(settlement.resolutions):
            raise InputError(
                "--resolutions has a result for none of the tape's markets, "
                f"whose ids are like {next(iter(tape.markets))!r}."
            )
        if unknown:
            say(f"Results for markets that the tape lacks: {len(unknown):,}.")
        if settlement.cut_short:
            say(f"Markets whose rows after the payout were dropped: {len(settlement.cut_short):,}.")
        if settlement.untimed:
            say(f"Results with no time, paid after the last price: {len(settlement.untimed):,}.")
            assumed = replace(assumed, filled_in=(*assumed.filled_in, "payout time"))
    return [assumed]
