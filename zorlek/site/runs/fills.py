"""A journal's fills, and the same as CSV."""

from collections.abc import Iterable, Iterator

from arena.engine.journal import Record, records
from zorlek.lib import spreadsheet
from zorlek.lib.spreadsheet import units

COLUMNS = ("ts", "market_id", "side", "outcome", "size", "price", "fee", "role")


def fills_in(journal: Iterable[bytes]) -> Iterator[Record]:
    """`journal` comes in pieces of whole lines."""
    return records((line for piece in journal for line in piece.splitlines()), "fill")


def fills_csv(journal: Iterable[bytes]) -> Iterator[str]:
    fills = (f | {"price": units(f["price"]), "fee": units(f["fee"])} for f in fills_in(journal))
    return spreadsheet.lines(COLUMNS, ([fill[name] for name in COLUMNS] for fill in fills))
