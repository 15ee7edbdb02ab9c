"""Reads the pickle in a checkpoint of format 1."""

import io
import pickle
from typing import Any, ClassVar

from zorlek.sdk.harness import instances, pickling
from zorlek.sdk.records import Market, OpenOrder


class _Unpickler(pickle._Unpickler):
    """Format 1 set some fields of a record after making it, which a tuple does not allow.

    Only the pure Python unpickler lets the record be replaced at that point.
    """

    stack: list[Any]
    memo: dict[int, Any]

    def find_class(self, module: str, name: str) -> Any:
        if module == pickling.__name__ and name in _MOVED:
            return _MOVED[name]
        return super().find_class(module, name)

    def load_build(self) -> None:
        record = self.stack[-2]
        if type(record) not in (Market, OpenOrder):
            return super().load_build()  # type: ignore[misc, no-any-return]
        fields = self.stack.pop()
        place = next(place for place in reversed(self.memo) if self.memo[place] is record)
        self.stack[-1] = self.memo[place] = record._replace(**fields)
        return None

    dispatch: ClassVar[dict[int, Any]] = pickle._Unpickler.dispatch | {pickle.BUILD[0]: load_build}


def _set_attributes(instance: Any, state: Any) -> None:
    instances.set_attributes(instance, state if isinstance(state, tuple) else (state, {}))


_MOVED = {"_blank": instances.blank, "_set_attributes": _set_attributes}


def load(pickled: bytes) -> tuple[dict[str, Any], Any]:
    """Restores all but the session's attributes and the random generators, and returns those."""
    session, holders, functions, generators = _Unpickler(io.BytesIO(pickled)).load()
    for holder, values in holders:
        for name, value in values.items():
            setattr(holder, name, value)
    for function, state, cells in functions:
        pickling.set_function_state(function, state)
        for cell, content in zip(function.__closure__ or (), cells, strict=True):
            pickling.set_cell_state(cell, content)
    for name in ("engine", "_plain", "_encode"):  # a session no longer has these
        session.pop(name)
    return session, generators
