"""Several sources as one tape."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from arena.tape import raw
from arena.tape.block import MarketInfo, Origin, TapeSource
from arena.tape.importer.spool import Batch
from arena.tape.importer.tally import OTHER_MARKETS, ImportTally
from arena.tape.parquet import to_table

TAPES = -1  # the file number of the rows of any tape


def merged_rows(
    tapes: Sequence[TapeSource],
    rows: Iterable[Batch],
    only: Collection[str],
    outage_after: int,
    tally: ImportTally,
) -> Iterator[Batch]:
    """The rows of them all, or of the markets `only`."""
    tapes = sorted(tapes, key=lambda tape: tape.first_ts)
    for batch in chain(_outages(tapes, outage_after), *map(_batches, tapes), rows):
        kept = batch.where([each in only for each in batch.ids]) if only else batch
        tally.rows[OTHER_MARKETS] += len(batch.ids) - len(kept.ids) if batch.file else 0
        yield kept


def merged_origin(origins: Sequence[Origin]) -> Origin:
    """The parts' credits and assumptions together. Unequal spreads are given no figure."""
    spreads = {each.spread for each in origins} - {None}
    return Origin(
        simulated=any(each.simulated for each in origins),
        source=" ".join(dict.fromkeys(each.source for each in origins if each.source)),
        filled_in=tuple(dict.fromkeys(name for each in origins for name in each.filled_in)),
        spread=spreads.pop() if len(spreads) == 1 else None,
    )


def _batches(tape: TapeSource) -> Iterator[Batch]:
    ids = list(tape.markets)
    for block in tape.blocks():
        table = to_table(block, ids)
        columns = {name: table[name].to_numpy() for name in ("ts", *raw.VALUES)}
        yield Batch(table["market_id"].to_pylist(), columns, lambda _: "One of the files", TAPES)


def _outages(tapes: Sequence[TapeSource], outage_after: int) -> Iterator[Batch]:
    """Rows with no quotes, which start an outage in each long gap between the tapes."""
    last_ts, markets = math.inf, dict[str, MarketInfo]()
    for tape in tapes:
        if tape.first_ts - last_ts > outage_after:
            times = np.full(len(markets), last_ts + 1)
            yield Batch(list(markets), {"ts": times}, lambda _: "One of the files")
        last_ts = max(last_ts, tape.last_ts) if markets else tape.last_ts
        markets |= tape.markets
