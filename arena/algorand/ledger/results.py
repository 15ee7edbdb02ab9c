"""The three kinds of result that a wallet gives, before they are stored or compared."""

from dataclasses import dataclass
from fractions import Fraction

from arena.algorand.pricing.prices import Moment, PriceSource
from arena.algorand.transactions import Amounts

Leg = dict[str, str | None]


@dataclass(frozen=True)
class Traded:
    address: str
    key: str
    ts: int
    kind: str
    counterparty: str
    gave: list[Leg]
    got: list[Leg]
    gave_value: str
    got_value: str


@dataclass(frozen=True)
class Flowed:
    address: str
    key: str
    ts: int
    kind: str
    value: int
    legs: list[Leg]


@dataclass(frozen=True)
class Valued:
    address: str
    ts: int
    value: int


Result = Traded | Flowed | Valued


def legs(amounts: Amounts, prices: PriceSource, moment: Moment) -> list[Leg]:
    described: list[Leg] = []
    for asset_id, amount in sorted(amounts.items()):
        asset, price = prices.asset(asset_id), prices.price(asset_id, moment)
        described.append(
            {
                "id": str(asset_id),
                "asset": str(asset),
                "amount": asset.units(amount),
                "mid": str(price.mid) if price else None,
                "source": price.source if price else "unpriced",
                "round": str(price.round) if price and price.round else None,
            }
        )
    return described


def worth(amounts: Amounts, prices: PriceSource, moment: Moment) -> Fraction | None:
    """In ALGO at the mids, or None if any of it is unpriced."""
    summed = Fraction(0)
    for asset, amount in amounts.items():
        price = prices.price(asset, moment)
        if price is None:
            return None
        summed += price.worth(prices.asset(asset), amount)
    return summed


def trade(
    address: str,
    key: str,
    kind: str,
    counterparty: str,
    change: Amounts,
    prices: PriceSource,
    moment: Moment,
) -> Traded:
    sides = (
        {asset: -amount for asset, amount in change.items() if amount < 0},
        {asset: amount for asset, amount in change.items() if amount > 0},
    )
    gave, got = (legs(side, prices, moment) for side in sides)
    values = [worth(side, prices, moment) for side in sides]
    gave_value, got_value = ("" if value is None else str(value) for value in values)
    return Traded(address, key, moment.ts, kind, counterparty, gave, got, gave_value, got_value)
