"""A price, the moment that it is for, and what a holding is worth at it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Protocol

from arena.algorand.transactions import ALGO
from seasons.rules import ONE

ALL_ALGO = 10**10 * ONE  # the whole supply, in microALGO
LAST_ROUND = 2**62


class Moment(NamedTuple):
    """The end of a round or, for a mark, the end of a second: after any round in it."""

    ts: int
    round: int = LAST_ROUND


class Asset(NamedTuple):
    id: int
    unit: str
    decimals: int

    def __str__(self) -> str:
        """Anyone can call an asset USDC or ALGO, so the id is part of its name."""
        return self.unit if self.id == ALGO else f"{self.unit} #{self.id}".strip()

    def units(self, amount: int) -> str:
        """Base units as an exact decimal of whole ones."""
        whole, part = divmod(abs(amount), 10**self.decimals)
        text = f"{whole}.{part:0{self.decimals}}".rstrip("0").rstrip(".")
        return f"-{text}" if amount < 0 else text


@dataclass(frozen=True)
class Price:
    mid: Fraction  # ALGO for one whole unit
    depth: int  # the microALGO behind it
    source: str
    round: int  # when the source last set it
    ts: int

    def worth(self, asset: Asset, amount: int) -> Fraction:
        """In ALGO, exactly."""
        return self.mid * Fraction(amount, 10**asset.decimals)

    def value(self, asset: Asset, amount: int) -> int:
        """In microALGO. A holding cannot be worth more than there is to sell it into."""
        at_mid = amount * ONE * self.mid.numerator // (self.mid.denominator * 10**asset.decimals)
        return min(at_mid, self.depth)


NATIVE = Asset(ALGO, "ALGO", 6)
PAR = Price(Fraction(1), ALL_ALGO, "unit", 0, 0)


class PriceSource(Protocol):
    def asset(self, asset: int) -> Asset: ...

    def price(self, asset: int, moment: Moment) -> Price | None:
        """None is unpriced, which is not the same as worthless."""


@dataclass
class RecordedPrices:
    """Stored prices, oldest first. Each applies until the asset's next price."""

    assets: Mapping[int, Asset]
    prices: Mapping[int, list[tuple[Moment, Price | None]]]

    def asset(self, asset: int) -> Asset:
        return NATIVE if asset == ALGO else self.assets[asset]

    def price(self, asset: int, moment: Moment) -> Price | None:
        if asset == ALGO:
            return PAR
        changes = self.prices.get(asset, [])
        index = bisect_right(changes, moment, key=lambda change: change[0])
        return changes[index - 1][1] if index else None
