"""Finds data that a bot carries about the very markets that it is tested on.

No backtest can tell whether such data was known at the time, so the result says that it is there.
"""

import ast
import io
import pickle
import pickletools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from arena.tape.block import TapeSource
from submissions.checks.sources import parse_sources
from zorlek.research.bots.entrants import Entrant
from zorlek.research.bots.own_code import OwnCode


def hindsight_warnings(entrant: Entrant, tape: TapeSource) -> list[str]:
    tested = {*tape.markets, *(info.event for info in tape.markets.values() if info.event)}
    found = {place: len(ids) for place, texts in _data(entrant) if (ids := tested & texts)}
    return [
        f"{place} names {count:,} of the markets or events that the bot is tested on. If its data "
        "was not known when they were trading, this result is hindsight."
        for place, count in found.items()
    ]


def _data(entrant: Entrant) -> Iterator[tuple[str, set[str]]]:
    """Each piece of data, with the strings in it. One id on its own is only a choice of market."""
    values = list(entrant.package.params.items())
    if entrant.bot_class:
        values += [(each.name, each.value) for each in OwnCode(entrant.bot_class).variables]
    for name, value in values:
        if not isinstance(value, str):
            yield name, _strings_in(value)
    for file, tree in parse_sources(entrant.package.files)[0].items():
        yield file, _strings_in_literals(tree)
    for file, content in entrant.package.files.items():
        if file.endswith((".pickle", ".pkl")):
            with suppress(ValueError):
                yield file, {t for _, t, _ in pickletools.genops(content) if isinstance(t, str)}
        elif file.endswith((".csv", ".tsv", ".json", ".jsonl", ".txt")):
            yield file, set(re.split(r"[\s,;\"]+", content.decode(errors="replace")))


def _strings_in(value: object) -> set[str]:
    found: set[str] = set()

    class Collector(pickle.Pickler):
        """Pickling is the one way to walk any kind of container."""

        def persistent_id(self, part: Any) -> str | None:
            if isinstance(part, str):
                found.add(str(part))
            elif isinstance(part, pa.Array | pa.ChunkedArray):
                found.update(each for each in part.to_pylist() if isinstance(each, str))
            elif isinstance(part, np.ndarray) and part.dtype.kind == "U":
                found.update(part.ravel().tolist())
            else:
                return None
            return ""

    with suppress(pickle.PicklingError, TypeError, AttributeError):
        Collector(io.BytesIO()).dump(value)
    return found


def _strings_in_literals(tree: ast.Module) -> set[str]:
    return {
        part.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Dict | ast.List | ast.Set | ast.Tuple)
        for part in ast.iter_child_nodes(node)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    }
