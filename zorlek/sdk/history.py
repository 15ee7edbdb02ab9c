"""The ticks shown in recent calls, kept packed until a bot asks for them."""

from zorlek.sdk.packing import apply_rows
from zorlek.sdk.records import Tick

DEPTH = 3_600
# Every PAGE-th call carries all markets and not only the changed ones, so older calls can go.
PAGE = 400

Call = tuple[int, bytes]


class History:
    """Only ever appended to, so a state that a bot keeps still reads its own past."""

    __slots__ = ("_ids", "_shown", "calls")

    def __init__(self, ids: dict[int, str], calls: list[Call]) -> None:
        self._ids = ids
        self.calls = calls
        self._shown: list[dict[str, Tick]] = []

    def trimmed(self) -> "History":
        """A copy with only the latest DEPTH calls, which replaces this one every PAGE calls."""
        dropped = max(0, len(self.calls) - DEPTH)
        history = History(self._ids, self.calls[dropped:])
        history._shown = self._shown[dropped:]
        return history

    def has(self, market_id: str) -> bool:
        return market_id in self._ids.values()

    def shown(self, start: int, stop: int) -> list[dict[str, Tick]]:
        shown = self._shown
        for _, rows in self.calls[len(shown) : stop]:
            ticks = shown[-1].copy() if shown else {}
            apply_rows(ticks, rows, self._ids)
            if len(ticks) > len(self._ids):  # some have left
                ticks = {name: ticks[name] for name in self._ids.values() if name in ticks}
            shown.append(ticks)
        return shown[start:stop]
