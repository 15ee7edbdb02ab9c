"""A wallet as its profile shows it."""

from dataclasses import dataclass
from decimal import Decimal

from arena import models
from arena.algorand.price_log import price_of
from arena.algorand.prices import NATIVE, PAR, Asset, Price
from arena.algorand.transactions import ALGO
from seasons.rules import ONE


@dataclass(frozen=True)
class Line:
    asset: str
    amount: str
    price: Price | None = None
    value: int | None = None
    capped: bool = False

    @property
    def mid(self) -> str:
        """Six significant digits, without an exponent."""
        return f"{Decimal(f'{float(self.price.mid):.6g}'):,f}" if self.price else ""


def lines(wallet: models.Wallet) -> list[Line]:
    """Most valuable first, and the unpriced last."""
    season, held = wallet.entry.season, wallet.holdings.values("asset_id")
    known = models.Asset.objects.filter(network=season.rules.network, asset_id__in=held)
    assets = {row.asset_id: Asset(row.asset_id, row.unit, row.decimals) for row in known}
    latest = season.prices.filter(latest=True, asset_id__in=held)
    prices = {row.asset_id: price_of(row) for row in latest}
    assets[ALGO], prices[ALGO] = NATIVE, PAR
    found = [
        _line(row, assets.get(row.asset_id), prices.get(row.asset_id))
        for row in wallet.holdings.order_by("asset_id")
    ]
    return sorted(found, key=lambda line: (line.value is None, -(line.value or 0)))


def _line(holding: models.Holding, asset: Asset | None, price: Price | None) -> Line:
    amount = int(holding.amount)
    if asset is None:  # it is looked up when it is first valued
        return Line(f"#{holding.asset_id}", f"{amount:,} base units")
    shown = f"{Decimal(asset.units(amount)):,f}"
    if price is None or holding.value is None:
        return Line(str(asset), shown)
    capped = price.worth(asset, amount) * ONE > price.depth
    return Line(str(asset), shown, price, holding.value, capped)
