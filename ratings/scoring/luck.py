"""How likely it is that a bot with no edge would do as well. It changes no rank.

The engine works out t, in `arena.engine.trading.event_ledger`. docs/scoring.md gives the method.
"""

import math
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any, Protocol

from zorlek.lib.figures import count

# A bot that stops as soon as it looks good passes the usual 1.645 in about 40% of long runs.
MIN_T = 3
MAX_CHANCE = 0.05
UNLIKELY, COULD_BE, TOO_FEW = "unlikely to be luck", "could be luck", "too few events to tell"


@dataclass(frozen=True)
class Luck:
    t: float
    events: int  # how many the bot traded
    tries: int = 1  # a board's entries, or a sweep's combinations

    @property
    def chance(self) -> float:
        return self._chance_of(self.t)

    @property
    def verdict(self) -> str:
        if not self._is_significant(math.sqrt(self.events)):
            return TOO_FEW
        return UNLIKELY if self._is_significant(self.t) else COULD_BE

    @property
    def short_verdict(self) -> str:
        """For a column that is headed Luck."""
        return {UNLIKELY: "Unlikely", COULD_BE: "Could be", TOO_FEW: "Too few events"}[self.verdict]

    @property
    def sentence(self) -> str:
        events = count(self.events, "event")
        if self.verdict == TOO_FEW:
            return f"Too few events to tell skill from luck: it traded {events}."
        who = f"the best of {self.tries:,} bots" if self.tries > 1 else "a bot"
        if 0.001 <= self.chance <= 0.99:
            often = f"{self.chance:.{0 if self.chance >= 0.095 else 1}%}"
        else:
            often = "under 0.1%" if self.chance < 0.001 else "over 99%"
        sentence = (
            f"{self.verdict.capitalize()}: {who} with no edge would do this well {often} of the "
            f"time (t = {self.t:z.1f}, over {events})"
        )
        is_near = self.chance < MAX_CHANCE and self.t < MIN_T
        return sentence + (f", but it takes a t of {MIN_T} to tell." if is_near else ".")

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {n: getattr(self, n) for n in ("chance", "verdict", "sentence")}

    def _chance_of(self, t: float) -> float:
        return 1 - NormalDist().cdf(t) ** max(1, self.tries)

    def _is_significant(self, t: float) -> bool:
        return t >= MIN_T and self._chance_of(t) < MAX_CHANCE


class HasLuck(Protocol):
    """The engine's summary, a stored run or a standing."""

    @property
    def is_disqualified(self) -> bool: ...

    @property
    def luck_t(self) -> float | None: ...

    @property
    def luck_events(self) -> int | None: ...


def luck_of(result: HasLuck, tries: int = 1) -> Luck | None:
    """None for a disqualified result, and for one that an earlier release stored."""
    if result.is_disqualified or result.luck_t is None or result.luck_events is None:
        return None
    return Luck(result.luck_t, result.luck_events, tries)
