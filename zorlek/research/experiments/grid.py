"""The combinations of a sweep."""

import math
import random
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import islice
from typing import Any

from seasons.rules import Rules
from zorlek.lib.errors import InputError
from zorlek.research.bots.params import Params, Types, format_value, read_param

MAX_COMBINATIONS = 1_000
MAX_VALUES = 10_000  # of one parameter

Grid = dict[str, list[Any]]

_NUMBER = r"\s*(-?(?:\d{1,18}\.?\d{0,18}|\.\d{1,18}))\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}:{_NUMBER}")


def read_grid(types: Types, given: Mapping[str, object], bot: str) -> Grid:
    """Each parameter's values: a list, one value, or text such as `1,2,5` or `10:50:10`."""
    grid = {}
    for name, values in given.items():
        read = (
            read_param(types, name, each, bot) for each in _listed(name, values, types.get(name))
        )
        grid[name] = list({format_value([value]): value for value in read}.values())
    return grid


def split_rules(given: Mapping[str, object]) -> tuple[dict[str, object], Grid]:
    """Each rule's first value, and all the values of those that have several."""
    first, grid = {}, {}
    for name, values in given.items():
        read = (Rules.parse({name: each}).to_json()[name] for each in _listed(name, values, float))
        first[name], *others = distinct = list(dict.fromkeys(read))
        if others:
            grid[name] = distinct
    return dict(first), grid


def _listed(name: str, values: object, kind: type | None) -> list[Any]:
    if isinstance(values, str):
        text = values.strip("[]()") if kind in (bool, int, float) else values
        values = _split(text, kind is not str)
    elif isinstance(values, Mapping) or not isinstance(values, Iterable):
        values = [values]
    listed = list(islice(values, MAX_VALUES + 1))
    if not 1 <= len(listed) <= MAX_VALUES:
        raise InputError(f"{name} needs from 1 to {MAX_VALUES:,} values.")
    return listed


def size_of(grid: Grid) -> int:
    return math.prod(map(len, grid.values()))


def combinations(grid: Grid, samples: int | None, seed: int) -> list[Params]:
    """All of them, or `samples` different ones drawn with `seed`, in the grid's order."""
    size = size_of(grid)
    if samples is not None and not 1 <= samples <= MAX_COMBINATIONS:
        raise InputError(f"A sweep draws from 1 to {MAX_COMBINATIONS:,} samples.")
    if samples is None and size > MAX_COMBINATIONS:
        raise InputError(
            f"The grid has {size:,} combinations, and a sweep runs at most {MAX_COMBINATIONS:,}. "
            "List fewer values, or draw some at random with --samples N."
        )
    if samples is None or samples >= size:
        return [_combination(grid, number) for number in range(size)]
    drawn: set[int] = set()
    draw = random.Random(seed).randrange
    while len(drawn) < samples:
        drawn.add(draw(size))
    return [_combination(grid, number) for number in sorted(drawn)]


def _combination(grid: Grid, number: int) -> Params:
    chosen = {}
    for name, values in reversed(grid.items()):
        number, place = divmod(number, len(values))
        chosen[name] = values[place]
    return dict(reversed(chosen.items()))


def _split(text: str, numeric: bool) -> Iterable[str]:
    if numeric and (found := _RANGE.fullmatch(text)):
        first, last, step = map(Decimal, found.groups())
        count = math.floor((last - first) / step) + 1 if step else 0
        return (str(first + step * number) for number in range(count))
    values, depth = [""], 0
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "," and not depth:
            values.append("")
        else:
            values[-1] += letter
    return [value.strip() for value in values if value.strip()]
