"""Reads a table of signals."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import tzinfo
from functools import partial
from math import isnan
from pathlib import Path

from arena.tape.csvfile import unescaped
from arena.tape.importer.outcomes import Alias, market_named
from arena.tape.importer.sources import (
    MARKET_NAMES,
    columns_note,
    identifier,
    needed_columns,
    read_rows,
)
from arena.tape.importer.times import in_zone, known_at
from arena.tape.signals import Signal, Signals, signals_of
from zorlek.lib import cells
from zorlek.lib.errors import InputError

COLUMNS = {
    "ts": "ts timestamp datetime time date",
    "date": "date",
    "name": "name signal",
    "value": "value",
    "market_id": MARKET_NAMES,
    "event": "event event_id event_slug",
}
SHAPE = "A table of signals has ts, name and value, and may have market_id and event."


def read_signals(
    path: Path, zone: tzinfo | None, aliases: Mapping[str, Alias], notes: list[str]
) -> Signals:
    """What became of the table's columns and rows is added to `notes`."""
    name, note, count, place = path.name, "", 0, ""

    def choose(header: Sequence[str]) -> dict[str, str]:
        nonlocal note
        found = needed_columns(header, COLUMNS, ("ts", "name", "value"), name, SHAPE)
        note = columns_note(name, header, found)
        return found

    def each_row() -> Iterator[Signal]:
        nonlocal count, place
        for rows in read_rows(path, choose, ("market_id", "event"), name):
            rows = in_zone(rows, "ts", zone)
            market_ids, events = (
                rows.read(each, identifier) if each in rows.columns else [""] * len(rows.lines)
                for each in ("market_id", "event")
            )
            market_ids = [market_named(each, aliases) for each in market_ids]
            times = rows.read("ts", partial(_second, rows.style))
            columns = times, rows.read("name", unescaped), rows.numbers("value"), market_ids, events
            for at, signal in enumerate(map(Signal, *columns)):
                place = rows.place(at)  # a refusal is always about the latest row
                count += 1
                yield signal

    signals = signals_of(each_row(), lambda _: place)
    if not signals:
        raise InputError(f"{name} has no rows.")
    spellings: dict[str, str] = {}
    for each in signals.names:
        if (other := spellings.setdefault(each.casefold().rstrip("."), each)) != each:
            raise InputError(f"{name}: the signal {each!r} is also written {other!r}.")
    replaced = count - len(signals)
    notes += [note, f"Signal rows read: {count:,}, with {replaced:,} replaced within a second."]
    return signals


def _second(style: cells.Style, text: str) -> int:
    if isnan(ts := known_at(style, text)):
        raise ValueError("is empty")
    return int(ts)
