"""A tape as a plain table, for a CSV or a data frame, with its markets' facts in columns."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from arena.tape.block import TapeSource
from arena.tape.parquet import to_table

# Signals do not fit beside the prices. This column lets a reader notice that they are missing.
HAS_SIGNALS = "has_signals"


def fact_columns(tape: TapeSource, text: Callable[[str], str] = str) -> dict[str, list[Any]]:
    """A value for each market, passed through `text` if it is one. A plain tape has none."""
    infos = tape.markets.values()
    grouped = any(info.event or info.series or info.fee_rate is not None for info in infos)
    if not (grouped or tape.signals or tape.step > 1):
        return {}
    columns: dict[str, list[Any]] = {
        "question": [text(info.question) for info in infos],
        "outcomes": [json.dumps(info.outcomes) for info in infos],
        "end_ts": [info.end_ts for info in infos],
        "event": [info.event and text(info.event) for info in infos],
        "exclusive": [info.exclusive for info in infos],
        "tick_size": [info.tick_size for info in infos],
        "series": [info.series and text(info.series) for info in infos],
        "fee_rate": [info.fee_rate for info in infos],
        "step": [tape.step] * len(infos),
    }
    return columns | ({HAS_SIGNALS: [True] * len(infos)} if tape.signals else {})


def tables(tape: TapeSource) -> Iterator[pa.Table]:
    """One for each block."""
    facts = {name: pa.array(values) for name, values in fact_columns(tape).items()}
    for name, values in facts.items():
        if pa.types.is_string(values.type):  # stored once, and not for each row
            facts[name] = values.dictionary_encode()
    for block in tape.blocks():
        table = to_table(block, list(tape.markets))
        table = table.set_column(1, "market_id", table["market_id"].cast(pa.string()))
        for name, values in facts.items():
            table = table.append_column(name, values.take(block.market.astype(np.int32)))
        yield table
