"""CSV that is safe to open in a spreadsheet, whatever users put in its cells."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain

FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def cell(value: object) -> object:
    """Text that could run as a formula gains a leading quote. Pass numbers as numbers."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, str) and (
        value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r", "\n"))
    ):
        return f"'{value}"
    return value


def units(millionths: int) -> Decimal:
    return Decimal(millionths).scaleb(-6)


def lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """One line at a time, for a streamed response or `writelines`. None is an empty cell."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in chain([header], rows):
        writer.writerow(map(cell, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()
