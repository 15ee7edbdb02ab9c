"""A journal's fills."""

from collections.abc import Iterable, Iterator

from arena.engine.journal import Record, records
from zorlek.sdk.wire import encode

# What anyone may see of a fill. Its order's key is private.
COLUMNS = ("ts", "market_id", "side", "outcome", "size", "price", "fee", "role")


def fills_in(journal: Iterable[bytes]) -> Iterator[Record]:
    """`journal` comes in pieces of whole lines."""
    return records((line for piece in journal for line in piece.splitlines()), "fill")


def fills_of(market_id: str, piece: bytes) -> Iterator[Record]:
    """One market's, found without parsing the other lines."""
    wanted = f'"is":"fill","market_id":{encode(market_id)},'.encode()
    return records((line for line in piece.splitlines() if wanted in line), "fill")
