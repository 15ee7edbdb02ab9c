"""A tape with what is known of it from elsewhere, since a CSV holds only rows."""

from collections.abc import Mapping

from arena.tape.block import MarketInfo, TapeSource
from arena.tape.origin import Origin


class Described:
    def __init__(
        self, source: TapeSource, known: Mapping[str, MarketInfo], origin: Origin | None = None
    ) -> None:
        self.first_ts, self.last_ts = source.first_ts, source.last_ts
        self.markets = {name: known.get(name, info) for name, info in source.markets.items()}
        self.origin = origin or source.origin
        self.blocks = source.blocks
