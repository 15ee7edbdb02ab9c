"""Pickles a `functools.lru_cache` with its entries, their ages and its counts.

A cache has no interface for these, so they are read as the garbage collector sees them.
"""

import ctypes
import gc
from functools import lru_cache, partial
from typing import Any

CACHE: type = type(lru_cache(print))
# Where `hits` and `misses` lie in CPython's `lru_cache_object`.
_COUNT_OFFSETS = (80, 104)

Entry = tuple[tuple[Any, ...], dict[str, Any], Any]  # a call's arguments, and its result


def reduce_cache(cache: Any) -> Any:
    hits, misses, size, count = cache.cache_info()
    typed = cache.cache_parameters()["typed"]
    _, *parts = gc.get_referents(cache)
    # A cache with a size first lists each entry's key, result and type, oldest first.
    linked = 3 * count if size else 0
    table, function, keyword_mark = parts[linked : linked + 3]
    pairs = zip(parts[0:linked:3], parts[1:linked:3], strict=True) if size else table.items()
    entries = [(*_arguments(key, keyword_mark, typed), result) for key, result in pairs]
    state = function, vars(cache), entries, (hits, misses)
    return _empty, (size, typed), state, None, None, _fill


def _arguments(key: Any, mark: object, typed: bool) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A key is a lone number or string, or: arguments, `mark`, names and values, their types."""
    if type(key) is not tuple:
        return (key,), {}
    cut = next((place for place, item in enumerate(key) if item is mark), None)
    if cut is None:
        return key[: len(key) // 2] if typed else key, {}
    named = key[cut + 1 :]
    if typed:
        named = named[: 2 * (len(named) - cut) // 3]
    return key[:cut], dict(zip(named[::2], named[1::2], strict=True))


def _empty(size: int | None, typed: bool) -> Any:
    return lru_cache(size, typed)(partial(print))  # a partial can be given another function


def _fill(cache: Any, state: tuple[Any, dict[str, Any], list[Entry], tuple[int, int]]) -> None:
    function, attributes, entries, counts = state
    wrapped, results = cache.__wrapped__, (result for _, _, result in entries)
    wrapped.__setstate__((lambda *_, **__: next(results), (), {}, None))
    for arguments, keywords, _ in entries:
        cache(*arguments, **keywords)
    wrapped.__setstate__((function, (), {}, None))
    cache.__dict__ = attributes
    for offset, count in zip(_COUNT_OFFSETS, counts, strict=True):
        ctypes.c_ssize_t.from_address(id(cache) + offset).value = count
