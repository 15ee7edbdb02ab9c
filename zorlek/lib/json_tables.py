"""JSON objects as a table's rows: one object or list a line, or one document in all."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import Choose, Rows, column_key, in_batches, reading

MAX_DOCUMENT = 1 << 24  # characters that are parsed at once
MAX_DEPTH = 4
# A file that starts with a comment still counts as JSON, so that its error is about JSON.
_OPENING = re.compile(r'\s*(?:(?:#|//|```).*\n\s*)?(\{\s*["}]|\[\s*[{\[\]])')
# Numbers stay as they were written, so they are read just as a CSV's are.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)

Record = dict[str, str]


def is_json(path: Path, name: str) -> bool:
    if not path.is_file():
        return False
    with reading(path, name) as file:
        return bool(_OPENING.match(file.read(4096)))


def read_json(path: Path, choose: Choose, name: str) -> Iterator[Rows]:
    """A nested key is the column `outer.inner`, a list stays JSON, and an absent key is empty."""
    chosen: dict[str, str] = {}
    style = None
    with reading(path, name) as file:
        for batch in in_batches(_records(file, name)):
            # Any record may be the first to have a key, so the columns are chosen each time.
            header = dict.fromkeys(chain(chosen.values(), *(record for _, _, record in batch)))
            chosen = dict(choose(list(header)))
            keys = {column: column_key(column) for column in header}
            wanted = [column_key(theirs) for theirs in chosen.values()]
            places, rows = [], []
            for _, place, record in batch:
                values = {keys[column]: value for column, value in record.items()}
                if any(key in values for key in wanted):  # else an error reply or the like
                    places.append(place)
                    rows.append([values.get(key, "") for key in wanted])
            if rows:
                columns = dict(zip(chosen, zip(*rows, strict=True), strict=True))
                style = style or cells.Style.of(chain.from_iterable(rows))
                yield Rows(
                    name, places, columns, style, chosen, batch[0][0], len(batch) - len(rows)
                )


def _records(file: IO[str], name: str) -> Iterator[tuple[int, tuple[str, int, Record]]]:
    for unit, place, value in _values(file, name):
        for each in value if isinstance(value, list) else [value]:
            if not isinstance(each, dict):
                raise InputError(f"{name}, {unit} {place} is not a JSON object.")
            record = dict(_flattened(each))
            yield sum(map(len, chain(record, record.values()))), (unit, place, record)


def _values(file: IO[str], name: str) -> Iterator[tuple[str, int, Any]]:
    """Each line's value or, if the first line is not whole, each record of the document."""
    number, started = 0, False
    while line := file.readline(MAX_DOCUMENT + 1):
        number += 1
        if not line.strip():
            continue
        try:
            value = _decoded(line, number, name)
        except InputError:
            if started:
                raise
            value = _decoded(line + file.read(MAX_DOCUMENT), number, name)
            for position, record in enumerate(value if isinstance(value, list) else [value], 1):
                yield "record", position, record
            return
        started = True
        yield "line", number, value


def _decoded(text: str, first_line: int, name: str) -> Any:
    if len(text) > MAX_DOCUMENT:
        raise InputError(
            f"{name} has a JSON value of over {MAX_DOCUMENT:,} characters. "
            "Save it with one object a line."
        )
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{name}, line {line} is not valid JSON: {error.msg}.") from error
    except RecursionError as error:
        raise InputError(f"{name}, line {first_line} is nested too deeply.") from error


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, str):
            yield prefix + key, value
        elif isinstance(value, dict) and prefix.count(".") < MAX_DEPTH:
            yield from _flattened(value, f"{prefix}{key[:100]}.")
        else:
            yield prefix + key, "" if value is None else json.dumps(value)
