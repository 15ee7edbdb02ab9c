"""Reads a capture (a file of websocket frames, one a line) into a tape."""

import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from arena.feeds.listings import Listing
from arena.feeds.order_book import Event, Resolution
from arena.feeds.polymarket import events
from arena.feeds.polymarket.connection import MAX_FRAME
from arena.feeds.polymarket.gamma import listings_of
from arena.feeds.row_builder import FORMAT, NOTE, NOTED, RowBuilder
from arena.tape import parquet, raw
from arena.tape.block import MAX_DAYS, MAX_MARKETS, MAX_ROWS, Block, TapeSource
from arena.tape.coverage import OUTAGE
from arena.tape.importer.spool import temporary_tape
from seasons.rules import DAY
from zorlek.lib.errors import InputError
from zorlek.lib.tables import ZIP_MAGIC, is_gzip, magic_of, open_text

_FRAME = re.compile(r'\s*(\[\s*)?\{\s*("|$)|\s*\[\s*\]?\s*$|' + NOTE)
_LISTING = TypeAdapter(Listing)


@dataclass
class Survey:
    """What the first pass over a capture finds: its markets and its span."""

    listings: dict[str, Listing] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)  # markets whose YES token was guessed
    first_ts: int | None = None
    last_ts: int = 0
    outages: int = 0  # silences that were taken for one
    ours: bool = False  # our recorder wrote it, so its notes are the clock
    skipped: Counter[str] = field(default_factory=Counter)


def is_capture(path: Path) -> bool:
    if not path.is_file() or magic_of(path) in (parquet.MAGIC, ZIP_MAGIC):
        return False
    if not any(map(_FRAME.match, islice(_lines(path, Counter()), 30))):
        return False
    # Other JSON, such as saved books, looks like a capture until its lines are parsed.
    return any(
        line.startswith(NOTE) or ("event_type" in line and events.parse(line, Counter()))
        for line in _lines(path, Counter())
    )


def read_listings(path: Path) -> list[Listing]:
    """A saved Gamma reply: a list of markets, a keyset page or one market."""
    try:
        with open_text(path) as file:
            data = json.load(file)
    except FileNotFoundError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, EOFError, RecursionError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name} is not JSON: {error}.") from error
    records = data.get("markets", [data]) if isinstance(data, dict) else data
    if not isinstance(records, list) or not (listings := listings_of(records)):
        raise InputError(f"{path.name} has no Gamma market with an id and two tokens.")
    return listings


def read_capture(
    path: Path, known: Sequence[Listing] = (), outage_after: int = OUTAGE
) -> tuple[TapeSource, Survey]:
    """A silence of over `outage_after` seconds is taken for an outage."""
    try:
        survey = _survey(path, known, outage_after)
        if survey.first_ts is None or not survey.listings:
            raise InputError(f"{path.name} has no book, price or trade event, one frame a line.")
        if len(survey.listings) > MAX_MARKETS or survey.last_ts - survey.first_ts >= MAX_DAYS * DAY:
            raise InputError(f"{path.name} has over {MAX_MARKETS:,} markets or {MAX_DAYS:,} days.")
        fixed = sorted(each for each in survey.listings.values() if not each.series)
        builder = RowBuilder(fixed, survey.first_ts)
        blocks = _blocks(path, builder, survey.ours, outage_after)
        return temporary_tape(blocks, builder.infos, path.name), survey
    except events.MALFORMED as error:
        raise InputError(f"{path.name} has a damaged recorder's note or market id.") from error


def _survey(path: Path, known: Sequence[Listing], outage_after: int) -> Survey:
    survey = Survey()
    tokens: dict[str, set[str]] = {}
    for line in _lines(path, survey.skipped):
        second: int | None = None
        if line.startswith(NOTE):
            survey.ours = True
            match _note(line, survey.skipped):
                case ["second", int(ts)]:
                    second = ts
                case ["start", list(listed)]:
                    survey.listings |= {each[0]: _noted_listing(each) for each in listed}
                case ["join", list(noted)]:
                    survey.listings[noted[0]] = _noted_listing(noted)
        elif (heard := events.parse(line, survey.skipped)) and not survey.listings:
            second = None if survey.ours else _second(heard)
            for event in heard:
                if not isinstance(event, Resolution):
                    tokens.setdefault(event.condition or event.token, set()).add(event.token)
        if second is not None:
            if survey.first_ts is None:
                survey.first_ts = survey.last_ts = second
            survey.outages += not survey.ours and second - survey.last_ts > outage_after
            survey.last_ts = max(survey.last_ts, second)

    by_token = {token: listing for listing in known for token in listing.tokens}
    for condition, seen in tokens.items():
        # The feed does not say which token is YES, so without Gamma it is the smaller id.
        ordered = [*sorted(seen, key=lambda token: (len(token), token)), ""]
        listing = next((by_token[token] for token in ordered if token in by_token), None)
        if listing is None:
            listing = Listing(raw.market_id(condition), condition, ordered[0], ordered[1])
            survey.guessed.append(listing.market_id)
        survey.listings[listing.market_id] = listing
    return survey


def _blocks(path: Path, builder: RowBuilder, ours: bool, outage_after: int) -> Iterator[Block]:
    for line in _lines(path, Counter()):
        if line.startswith(NOTE):
            _follow(_note(line, Counter()), builder)
            continue
        heard = events.parse(line, Counter())
        if not ours and (second := _second(heard)) is not None:
            if second - builder.second > outage_after:
                builder.advance(builder.second + 1)
                builder.blank()
            builder.advance(second)
        for event in heard:
            builder.apply(event)
            if not ours and isinstance(event, Resolution):
                _resolve(event, builder)
        if len(builder.rows) >= MAX_ROWS:
            yield builder.take()
    builder.advance(builder.second + 1)
    yield builder.take()


def _follow(note: list[Any], builder: RowBuilder) -> None:
    match note:
        case ["second", int(second)]:
            builder.advance(second)
        case ["start", _]:
            builder.restart()
        case ["join", list(noted)]:
            builder.join(_noted_listing(noted))
        case ["blank", market_id]:
            builder.blank(market_id)
        case ["pay", market_id, int() | float() as payout] if 0 <= payout <= 1:
            builder.pay(market_id, payout)


def _resolve(event: Resolution, builder: RowBuilder) -> None:
    """With no Gamma to ask, the named winner pays, or else the result in the saved reply."""
    if market := builder.market_of(event):
        listing = market.listing
        payout = float(event.token == listing.yes_token) if event.token else listing.payout
        if payout is not None:
            builder.pay(listing.market_id, payout)


def _second(heard: list[Event]) -> int | None:
    """An opening book is stamped with its last change, so a frame's newest stamp is its time."""
    return max((event.ms // 1000 for event in heard if event.ms is not None), default=None)


def _note(line: str, skipped: Counter[str]) -> list[Any]:
    version, _, words = line.removeprefix(NOTE).partition(" ")
    if version.isdecimal() and int(version) > FORMAT:
        raise InputError("This capture is in a newer format. Upgrade Zorlek to read it.")
    try:
        return list(json.loads(words))
    except events.MALFORMED:
        skipped["malformed"] += 1
        return []


def _noted_listing(fields: list[Any]) -> Listing:
    listing = _LISTING.validate_python(dict(zip(NOTED, fields, strict=False)))
    return listing._replace(market_id=raw.market_id(listing.market_id))


def _lines(path: Path, skipped: Counter[str]) -> Iterator[str]:
    """A recorder that was killed leaves a gzip file with no end, and what came before counts."""
    opener = gzip.open if is_gzip(path) else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            while line := file.readline(MAX_FRAME):
                yield line
    except EOFError:
        skipped["malformed"] += 1
    except (zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path.name} is a damaged gzip file.") from error
