"""A market as a venue lists it."""

from typing import NamedTuple

from arena.tape.block import MarketInfo

UNIVERSE_SIZE = 10


class Listing(NamedTuple):
    """YES is the outcome called Yes or, where none is, the first."""

    market_id: str
    condition_id: str
    yes_token: str
    no_token: str
    gamma_id: str = ""  # the id in the venue's own catalogue
    question: str = ""
    outcomes: tuple[str, ...] = ()
    end_ts: int | None = None
    volume_7d: float | None = None
    tradable: bool = False
    payout: float | None = None
    event: str | None = None
    exclusive: bool | None = None
    tick_size: float | None = None
    volume: float | None = None  # over its whole life

    @property
    def tokens(self) -> tuple[str, str]:
        return self.yes_token, self.no_token

    @property
    def info(self) -> MarketInfo:
        return MarketInfo(
            self.question, self.outcomes, self.end_ts, self.event, self.exclusive, self.tick_size
        )
