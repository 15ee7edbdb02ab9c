"""Reads the pickle in a checkpoint of format 1."""

import io
import pickle
from typing import Any, ClassVar

from zorlek.sdk.records import Market, OpenOrder


class _Unpickler(pickle._Unpickler):
    """Format 1 set some fields of a record after making it, which a tuple does not allow.

    Only the pure Python unpickler lets the record be replaced at that point.
    """

    stack: list[Any]
    memo: dict[int, Any]

    def load_build(self) -> None:
        record = self.stack[-2]
        if type(record) not in (Market, OpenOrder):
            return super().load_build()  # type: ignore[misc, no-any-return]
        fields = self.stack.pop()
        place = next(place for place in reversed(self.memo) if self.memo[place] is record)
        self.stack[-1] = self.memo[place] = record._replace(**fields)
        return None

    dispatch: ClassVar[dict[int, Any]] = pickle._Unpickler.dispatch | {pickle.BUILD[0]: load_build}


def loads(data: bytes) -> Any:
    session, *rest = _Unpickler(io.BytesIO(data)).load()
    for name in ("engine", "_plain", "_encode"):  # a session no longer has these
        session.pop(name)
    return session, *rest
