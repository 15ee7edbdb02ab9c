"""A journal's fills."""

from collections.abc import Iterable, Iterator

from arena.engine.journal import Record, records

# What anyone may see of a fill. Its order's key is the bot's own business.
COLUMNS = ("ts", "market_id", "side", "outcome", "size", "price", "fee", "role")


def fills_in(journal: Iterable[bytes]) -> Iterator[Record]:
    """`journal` comes in pieces of whole lines."""
    return records((line for piece in journal for line in piece.splitlines()), "fill")
