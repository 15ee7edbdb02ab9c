"""Markets' facts, from a table of their own or from columns beside the prices."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from arena.tape import raw
from arena.tape.block import MAX_FEE_RATE, MAX_MARKETS, MAX_STEP, MarketInfo
from arena.tape.csvfile import unescaped
from arena.tape.importer.sources import (
    MARKET_NAMES,
    columns_note,
    identifier,
    needed_columns,
    read_rows,
    unrounded,
)
from arena.tape.importer.times import in_zone, known_at
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import MissingColumns, Rows
from zorlek.lib.text import printable

FACT_COLUMNS = {
    "question": "question title",
    "outcomes": "outcomes",
    "end_ts": "end_ts end_date end_time",
    "event": "event event_id event_slug",
    "exclusive": "exclusive neg_risk",
    "tick_size": "tick_size",
    "series": "series series_slug",
    "fee_rate": "fee_rate",
}
MAX_QUESTION = 1_000
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True)
_FLAGS |= dict.fromkeys(("false", "no", "n", "0", "0.0"), False)


@dataclass
class Facts:
    markets: dict[str, MarketInfo] = field(default_factory=dict)
    step: int = 1
    note: str = ""  # which columns were read

    def add(self, rows: Rows, ids: Sequence[str], zone: tzinfo | None) -> None:
        """A market's rows may repeat a fact or leave it empty, but not change it."""
        if "step" in rows.columns:
            self.step = max(self.step, *rows.read("step", partial(_step, rows.style)))
        for name in [each for each in FACT_COLUMNS if each in rows.columns]:
            style = in_zone(rows, name, zone).style if name == "end_ts" else rows.style
            values = rows.read(name, partial(_fact, name, style))
            for market_id, value in dict.fromkeys(zip(ids, values, strict=True)):
                info = self.markets.setdefault(market_id, MarketInfo())
                if value is None:
                    continue
                if getattr(info, name) not in (value, MarketInfo._field_defaults[name]):
                    at = list(zip(ids, values, strict=True)).index((market_id, value))
                    raise InputError(
                        f"{rows.place(at)}: {market_id[:80]!r} already has another {name}."
                    )
                self.markets[market_id] = info._replace(**{name: value})
        if len(self.markets) > MAX_MARKETS:
            raise InputError(f"{rows.file_name} has over {MAX_MARKETS:,} markets.")


def read_facts(path: Path, zone: tzinfo | None) -> Facts:
    """A table with `market_id` and any of a market's facts."""
    facts = Facts()
    shape = f"A table of markets has market_id and any of {', '.join(FACT_COLUMNS)}."

    def choose(header: Sequence[str]) -> dict[str, str]:
        usual = {"market_id": MARKET_NAMES, **FACT_COLUMNS}
        found = needed_columns(header, usual, ["market_id"], path.name, shape)
        if len(found) == 1:
            raise MissingColumns(f"{path.name} has no column of facts. {shape}")
        facts.note = columns_note(path.name, header, found)
        return found

    for rows in read_rows(path, choose, FACT_COLUMNS, path.name):
        facts.add(rows, rows.read("market_id", lambda text: raw.market_id(unrounded(text))), zone)
    if not facts.markets:
        raise InputError(f"{path.name} has no rows.")
    return facts


def combined(*sources: Mapping[str, MarketInfo]) -> dict[str, MarketInfo]:
    """Each fact from the last source that states it."""
    facts: dict[str, MarketInfo] = {}
    for name, info in chain.from_iterable(each.items() for each in sources):
        stated = {
            key: value for key, value in info._asdict().items() if value not in (None, "", ())
        }
        facts[name] = facts.get(name, MarketInfo())._replace(**stated)
    return facts


def _fact(name: str, style: cells.Style, text: str) -> Any:
    """None for an empty cell."""
    if text.lower() in cells.EMPTY:
        return None
    parsers: dict[str, Callable[[str], Any]] = {
        "question": lambda text: " ".join(printable(unescaped(text)).split())[:MAX_QUESTION],
        "outcomes": _outcomes,
        "end_ts": lambda text: int(known_at(style, text)),
        "exclusive": _flag,
        "tick_size": partial(_tick_size, style),
        "fee_rate": partial(_fee_rate, style),
    }
    return parsers.get(name, identifier)(text)


def _outcomes(text: str) -> tuple[str, ...]:
    try:
        names = json.loads(text)
    except (ValueError, RecursionError):
        names = None
    if not isinstance(names, list) or len(names) not in (0, 2):
        raise ValueError('must list YES\'s name and then NO\'s, as in ["Owls", "Bears"]')
    return tuple(identifier(str(name)) for name in names)


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError("must be true or false")
    return _FLAGS[text.lower()]


def _tick_size(style: cells.Style, text: str) -> float:
    if not 0 < (size := style.number(text)) < 1:
        raise ValueError("must be in dollars, between 0 and 1")
    return size


def _fee_rate(style: cells.Style, text: str) -> float:
    if not 0 <= (rate := style.number(text)) <= MAX_FEE_RATE:
        raise ValueError(f"must be from 0 to {MAX_FEE_RATE}")
    return rate


def _step(style: cells.Style, text: str) -> int:
    if math.isnan(step := style.number(text)):
        return 1
    if not 1 <= step <= MAX_STEP or step % 1:
        raise ValueError(f"must be whole seconds, from 1 to {MAX_STEP:,}")
    return int(step)
