"""Importing: tell what kind each file is, make one tape of them all, and say what was done."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from arena.feeds.listings import Listing
from arena.feeds.polymarket import archive, captures
from arena.tape import parquet
from arena.tape.block import MAX_STEP, Described, MarketInfo, Origin, TapeSource
from arena.tape.coverage import OUTAGE
from arena.tape.files import is_tape_file, open_tape
from arena.tape.importer.checks import check_facts, check_results, check_rows, check_signals
from arena.tape.importer.facts import Facts, combined, read_facts
from arena.tape.importer.layout import Layout, parse_mapping
from arena.tape.importer.merge import merged_origin, merged_rows
from arena.tape.importer.outcomes import Alias, market_named
from arena.tape.importer.resolutions import read_resolutions
from arena.tape.importer.signals import read_signals
from arena.tape.importer.spool import Batch, OnePrice, tape_from
from arena.tape.importer.tabular import Tables
from arena.tape.importer.times import zone_named
from arena.tape.signals import signals_of
from zorlek.lib.errors import InputError
from zorlek.lib.tables import MAX_LINE, ZIP_MAGIC, magic_of, reading

BAR_TIMES = ("start", "end")


@dataclass(frozen=True)
class ImportOptions:
    """The options of `zorlek tape import`."""

    maps: Sequence[str] = ()  # each COLUMN=THEIRS
    spread: float | None = None
    resolutions: Path | None = None
    only: Sequence[str] = ()  # --market
    markets: Path | None = None
    signals: Path | None = None
    step: int | None = None
    timezone: str | None = None
    cents: bool = False
    bars: str | None = None  # one of BAR_TIMES
    outage_after: int | None = None


class Imported(NamedTuple):
    tape: TapeSource
    notes: list[str]  # what became of the columns and rows, and what was assumed


def import_tape(
    files: Sequence[Path], options: ImportOptions, command: Sequence[str] = ()
) -> Imported:
    """`command` has the arguments other than --map and --spread, for a refusal to repeat."""
    layout = _layout(options, command)
    listings, given = _markets(options.markets, layout.zone)
    aliases = _aliases(listings)
    only = {market_named(name, aliases) for name in options.only}
    notes = [given.note] if given.note else []
    settlement = signals = None
    if options.resolutions:
        settlement = read_resolutions(options.resolutions, aliases, layout.zone)
        notes.append(settlement.note)
    if options.signals:
        signals = read_signals(options.signals, layout.zone, aliases, notes)
    kinds = defaultdict(list)
    for file in files:
        kinds[_kind(file, mapped=bool(options.maps))].append(file)

    recorded, guessed = _recorded(
        kinds["capture"], kinds["archive"], listings, only, options.outage_after, notes
    )
    parts = [*map(open_tape, kinds["tape"]), *recorded]
    # A capture has already taken what it needs from a Gamma reply, and may know better.
    stored = [each.markets for each in parts]
    facts = combined(*stored, given.markets, *(each.markets for each in recorded if listings))
    named_files = [(file, file.name) for file in kinds["table"]]
    tables = Tables(named_files, layout, facts, aliases, only, has_signals=bool(signals))
    merges = len(parts) != 1 or bool(tables.files or only or settlement)
    if merges:
        outage_after = options.outage_after or OUTAGE
        rows: Iterable[Batch]
        rows = merged_rows(parts, tables.batches(), only, outage_after, tables.tally)
        if settlement:
            named = {name: info.outcomes for name, info in facts.items() if info.outcomes}
            rows = settlement.batches(rows, ChainMap(named, tables.outcomes))
        name = files[0].name if len(files) == 1 else "The import"
        name += " with that --market" * bool(only)
        ends = [ts for each in parts for ts in (each.first_ts, each.last_ts)]
        one_price = OnePrice(layout.spread, facts) if layout.spread else None
        tape: TapeSource = tape_from(rows, name, tables.tally, ends, one_price)
    else:
        tape = parts[0]
    if absent := sorted(only - tape.markets.keys()):
        raise InputError(f"No file has a market called {absent[0]!r}.")
    if tables.files and not tables.tally.quoted:
        raise InputError(f"No row has a price. {tables.tally.notes[0]}")

    assumed = (
        Origin(filled_in=("spread",), spread=layout.spread) if tables.used_spread else Origin()
    )
    notes += _table_notes(tables, options)
    if settlement:
        notes += check_results(
            settlement, tape, guessed + (tables.sides.guessed if tables.sides else [])
        )
        if settlement.untimed:
            assumed = replace(assumed, filled_in=(*assumed.filled_in, "payout time"))
    if given.note:
        notes += check_facts(given.markets, tape)
    pairs = {name: MarketInfo(outcomes=each) for name, each in tables.outcomes.items() if all(each)}
    sources: list[TapeSource | parquet.Description] = [*parts, *tables.carried]
    tape = Described(
        tape,
        combined(pairs, *(each.markets for each in tables.carried), tables.facts.markets, facts),
        merged_origin([*(each.origin for each in sources), assumed]),
        step=options.step or max([tables.facts.step, *(each.step for each in sources)]),
        signals=signals_of(chain(*(each.signals for each in sources), signals or ())),
    )
    if signals:
        notes += check_signals(signals, tape, bool(only))
    notes += check_rows(tape)
    return Imported(tape, notes + (tables.tally.notes if merges else []))


def skipped_note(skipped: Counter[str]) -> str:
    return (
        f"Frames skipped: {skipped['unknown']:,} of an unknown kind, "
        f"{skipped['malformed']:,} malformed or cut short."
    )


def _layout(options: ImportOptions, command: Sequence[str]) -> Layout:
    if options.spread is not None and not 0.0001 <= options.spread < 1:
        raise InputError("--spread is in dollars, from 0.0001 to under 1. Two cents is 0.02.")
    if options.step is not None and not 1 <= options.step <= MAX_STEP:
        raise InputError(f"--step is in seconds, from 1 to {MAX_STEP:,}.")
    if options.bars and options.bars not in BAR_TIMES:
        raise InputError("--bars is start or end: which of the two a row's time is.")
    zone = zone_named(options.timezone) if options.timezone else None
    mapping = parse_mapping(options.maps)
    return Layout(mapping, options.spread, command, zone, options.cents, options.bars)


def _markets(path: Path | None, zone: tzinfo | None) -> tuple[list[Listing], Facts]:
    """What --markets holds: a Gamma reply, or a table of facts."""
    if not path:
        return [], Facts()
    if not _is_gamma(path):
        return [], read_facts(path, zone)
    listings = captures.read_listings(path)
    return listings, Facts({each.market_id: each.info for each in listings})


def _is_gamma(path: Path) -> bool:
    if not path.is_file():
        return True  # a pipe, as from curl, which cannot be looked into
    if magic_of(path) in (parquet.MAGIC, ZIP_MAGIC):
        return False
    with reading(path, path.name) as file:
        return '"conditionId"' in file.read(MAX_LINE)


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
    notes: list[str],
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

    if skipped := sum((survey.skipped for _, survey in read), Counter[str]()):
        notes.append(skipped_note(skipped))
    if guessed := [name for _, survey in read for name in survey.guessed]:
        notes.append(
            f"Nothing names the YES token of {len(guessed)} of the markets, so the smaller "
            "token id was taken. Give --markets to be sure."
        )
    if (outages := sum(survey.outages for _, survey in read)) and not outage_after:
        notes.append(
            f"Long silences taken for outages, so that nothing fills on old quotes: {outages:,}. "
            "If the markets were only quiet, give a longer --outage-after."
        )
    return [tape for tape, _ in read], guessed


def _table_notes(tables: Tables, options: ImportOptions) -> list[str]:
    notes = []
    if options.outage_after and tables.files:
        notes.append(
            "--outage-after does not apply to tables. There a row with no quotes starts an outage."
        )
    if options.spread and not tables.used_spread:
        notes.append("--spread was not used, since the files have real quotes.")
    if tables.sides and tables.sides.no:
        notes.append("Rows for the NO outcome were turned into YES prices.")
    if tables.sides and tables.sides.guessed:
        notes.append(
            f"Nothing names the YES outcome of {len(tables.sides.guessed):,} of the markets, so "
            "the smaller token id or the first in the alphabet was taken. "
            "Give --markets to be sure."
        )
    for clock in tables.clocks:
        if clock.bar_length:
            notes.append(
                f"Each bar of {clock.name} counts from its end, {clock.bar_length:,.0f} s later."
            )
        if clock.undecided:
            notes.append(
                f"Rows of {clock.name} in an hour that clocks repeat, taken for the later: "
                f"{clock.undecided:,}."
            )
    return notes
