"""Reads and appends the chunks that hold a season's tape in the file store.

A chunk's file is stored before its database row, so a row never names a missing file.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from arena.models import Chunk, Frames, Tape
from arena.tape import parquet
from arena.tape.block import MAX_MARKETS, Block, MarketInfo
from arena.tape.files import load_tape
from arena.tape.signals import NO_SIGNALS, Signals
from arena.tape.slices import cut, join
from seasons.models import Market
from zorlek.lib import store
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.leases import Lease, LeaseLost

PAGE = 100
FRESH_ROWS = 1_000


class StoredTape:
    """`blocks` reads as far as the tape is sealed by then, however old the `Tape` row is.

    `markets` gains those that have joined since, as their rows are read.
    """

    def __init__(self, tape: Tape) -> None:
        self.pk = tape.pk
        self.first_ts = tape.first_ts
        self.last_ts = tape.last_ts
        self.origin = tape.origin
        self.step = tape.step
        self.markets: dict[str, MarketInfo] = {}
        self._tape = tape
        self._numbers: dict[str, int] = {}
        self._add(_markets(tape))

    @cached_property
    def signals(self) -> Signals:
        tape = self._tape
        if not tape.signal_names:
            return NO_SIGNALS
        try:
            with default_storage.open(tape.file) as file:
                return parquet.read(file, tape.file).signals
        except (InputError, OSError) as error:
            raise PlatformError(f"The signals of tape {self.pk} cannot be read: {error}") from error

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        position = self.first_ts if since is None else max(since, self.first_ts)
        chunks = Chunk.objects.filter(tape_id=self.pk)
        while page := list(chunks.filter(last_ts__gte=position)[:PAGE]):
            for chunk in page:
                if chunk.first_ts > position:
                    raise PlatformError(f"Tape {self.pk} has no chunk for second {position}.")
                try:
                    block = self.read(chunk)
                except PlatformError:
                    if chunks.filter(pk=chunk.pk).exists():
                        raise
                    break  # it was compacted away while a slow reader held this page
                yield from cut([block], position)
                position = chunk.last_ts + 1

    def read(self, chunk: Chunk) -> Block:
        read = _read_fresh if chunk.rows <= FRESH_ROWS else _read
        ids, block = read(chunk.file)
        if any(name not in self._numbers for name in ids):
            self._add(_markets(self._tape).filter(number__gte=len(self.markets)))
        numbers = [self._numbers.get(name, -1) for name in ids]
        if -1 in numbers or numbers != sorted(numbers):
            raise PlatformError(f"The markets of tape {self.pk} are not those of {chunk.file}.")
        return replace(block, market=np.array(numbers, np.uint16)[block.market])

    def _add(self, markets: QuerySet[Market]) -> None:
        rows = markets.order_by().values_list("number", "market_id", *MarketInfo._fields)
        # As `markets_of`, but with no model instances: a page does this for thousands of markets.
        for _, name, question, outcomes, *facts in sorted(rows, key=lambda r: (r[0] or 0, r[1])):
            self._numbers.setdefault(name, len(self._numbers))
            self.markets[name] = MarketInfo(question, tuple(outcomes), *facts)


def markets_of(tape: Tape) -> list[Market]:
    """In the order of their numbers in the tape's blocks."""
    # Sorted here, because databases disagree about the order of text.
    return sorted(_markets(tape), key=lambda market: (market.number or 0, market.market_id))


def number_of(tape: Tape, market: Market) -> int:
    return markets_of(tape).index(market) if market.number is None else market.number


def _markets(tape: Tape) -> QuerySet[Market]:
    return Market.objects.filter(season_id=tape.season_id, stage=tape.stage)


def _read(name: str) -> tuple[list[str], Block]:
    try:
        part = load_tape(store.get(name), name)
        return list(part.markets), join(list(part.blocks()))
    except InputError as error:
        raise PlatformError(str(error)) from error


# Every run of a live season asks for the newest chunks, so a host decodes each only once.
_read_fresh = lru_cache(maxsize=32)(_read)


def seal(lease: Lease, block: Block, frames: bytes = b"", joined: Sequence[Market] = ()) -> None:
    """Append `block` for runs to read, with the gzipped feed `frames` that it was built from.

    `joined` are unsaved markets of a series, which take the tape's next numbers in this order.
    Raises LeaseLost unless the lease is held and the block follows the last sealed second.
    """
    tape = Tape.objects.get(pk=lease.pk)
    if tape.sealed_ts != block.first_ts - 1:
        raise LeaseLost
    _number(tape, joined)
    ids = _ids(tape, block) | {market.number or 0: market.market_id for market in joined}
    rows: list[Chunk | Frames] = [store_chunk(tape, block, ids)]
    if frames:
        rows.append(store_frames(tape, frames, block.first_ts, block.last_ts))
    with transaction.atomic():
        follows = Q(sealed_ts=block.first_ts - 1, last_ts__gte=block.last_ts)
        lease.write(follows, sealed_ts=block.last_ts)
        Market.objects.bulk_create(joined)
        for row in rows:
            row.save()


def _number(tape: Tape, joined: Sequence[Market]) -> None:
    if not joined:
        return
    known = _markets(tape)
    # Any other tape's day hashes cover its whole list of markets, so they would change.
    if known.filter(Q(number=None) | Q(series=None)).exists() or not all(m.series for m in joined):
        raise PlatformError(f"Markets can join {tape} only if all of its markets have a series.")
    count = known.count()
    if count + len(joined) > MAX_MARKETS:
        raise PlatformError(f"{tape} would have over {MAX_MARKETS:,} markets.")
    for number, market in enumerate(joined, count):
        market.season_id, market.stage, market.number = tape.season_id, tape.stage, number


def _ids(tape: Tape, block: Block) -> dict[int, str]:
    """By number, for at least the stored markets that have a row in the block."""
    markets = _markets(tape)
    if unnumbered := sorted(markets.filter(number=None).values_list("market_id", flat=True)):
        return dict(enumerate(unnumbered))
    recent = markets.filter(number__gte=int(block.market.min(initial=MAX_MARKETS)))
    return {number or 0: name for number, name in recent.values_list("number", "market_id")}


def store_chunk(tape: Tape, block: Block, ids: Mapping[int, str]) -> Chunk:
    """The block's file in the store, and its row, not yet saved. It lists only its own markets."""
    numbers, places = np.unique(block.market, return_inverse=True)
    markets = {ids[number]: MarketInfo() for number in numbers.tolist()}
    data = io.BytesIO()
    parquet.write(data, [replace(block, market=places.astype(np.uint16))], markets, tape.origin)
    name = store.put(tape.folder, data.getvalue(), ".parquet")
    span = {"first_ts": block.first_ts, "last_ts": block.last_ts}
    return Chunk(tape=tape, rows=len(block), file=name, **span)


def store_frames(tape: Tape, gzipped: bytes, first_ts: int, last_ts: int) -> Frames:
    name = store.put(tape.folder, gzipped, ".jsonl.gz")
    return Frames(tape=tape, first_ts=first_ts, last_ts=last_ts, size=len(gzipped), file=name)
