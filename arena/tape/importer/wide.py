"""A table with one column of prices for each market, as rows of one market each."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from arena.tape.importer.layout import MARKET_COLUMN
from zorlek.lib import cells
from zorlek.lib.tables import Rows


def unpivoted(batches: Iterable[Rows]) -> Iterator[Rows]:
    """Any other table passes through. Empty cells above a market's first price are no rows."""
    started: set[str] = set()
    for rows in batches:
        markets = [column for column in rows.columns if column.startswith(MARKET_COLUMN)]
        if not markets:
            yield rows
            continue
        times = {name: rows.columns[name] for name in ("date", "ts") if name in rows.columns}
        for column in markets:
            heading, prices = rows.headings[column], rows.columns[column]
            priced = (
                at for at, text in enumerate(prices) if text.strip().lower() not in cells.EMPTY
            )
            start = 0 if column in started else next(priced, None)
            if start is not None:
                started.add(column)
                columns = {**times, "price": prices, "market_id": [heading] * len(prices)}
                yield replace(
                    rows,
                    skipped=0,
                    lines=rows.lines[start:],
                    columns={name: texts[start:] for name, texts in columns.items()},
                    headings={**rows.headings, "price": heading, "market_id": "The heading"},
                )
