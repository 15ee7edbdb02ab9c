"""A season's tape, read from its chunks in the store."""

from collections.abc import Iterator
from functools import lru_cache

from arena.models import Chunk, Tape
from arena.tape.block import Block, MarketInfo
from arena.tape.cutting import cut, join
from arena.tape.files import load_tape
from seasons.models import Market
from zorlek import store
from zorlek.errors import InputError, PlatformError

PAGE = 100
FRESH_ROWS = 1_000


class StoredTape:
    """`blocks` reads as far as the tape is sealed by then, however old the `Tape` row is."""

    def __init__(self, tape: Tape) -> None:
        self.pk = tape.pk
        self.first_ts = tape.first_ts
        self.last_ts = tape.last_ts
        self.origin = tape.origin
        # Sorted here, because databases disagree about the order of text.
        self.markets = {
            market.market_id: MarketInfo(
                market.question,
                tuple(market.outcomes),
                market.end_ts,
                market.event,
                market.exclusive,
                market.tick_size,
            )
            for market in sorted(markets_of(tape), key=lambda market: market.market_id)
        }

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
        if ids != list(self.markets):
            raise PlatformError(f"The markets of tape {self.pk} are not those of {chunk.file}.")
        return block


def markets_of(tape: Tape) -> list[Market]:
    return list(Market.objects.filter(season_id=tape.season_id, phase=tape.phase))


def _read(name: str) -> tuple[list[str], Block]:
    try:
        part = load_tape(store.get(name), name)
        return list(part.markets), join(list(part.blocks()))
    except InputError as error:
        raise PlatformError(str(error)) from error


# Every run of a live season asks for the newest chunks, so a host decodes each only once.
_read_fresh = lru_cache(maxsize=32)(_read)
