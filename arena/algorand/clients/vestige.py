"""Vestige's prices, version 4. They carry no time, so they hold only for when they were read."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from arena.algorand.clients.service import Service
from arena.algorand.pricing.prices import ALL_ALGO, Price
from arena.algorand.transactions import ALGO, Json
from seasons.rules import ONE
from zorlek.lib.errors import PlatformError

BATCH = 100
FRESH_S = 120

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Quotes:
    read_at: int = 0
    prices: dict[int, Price] = field(default_factory=dict)

    def at(self, asset: int, ts: int) -> Price | None:
        return self.prices.get(asset) if abs(self.read_at - ts) <= FRESH_S else None


class Vestige(Service):
    name = "Vestige"

    def __init__(self, url: str, network_id: int, min_confidence: float = 0) -> None:
        super().__init__(url, tries=1, timeout=5)  # the pools are a full substitute
        self._network_id, self._min_confidence = network_id, min_confidence

    def quotes(self, assets: Iterable[int], round_: int, ts: int) -> Quotes:
        wanted, prices = sorted(set(assets) - {ALGO}), {}
        try:
            for start in range(0, len(wanted), BATCH):
                ids = ",".join(map(str, wanted[start : start + BATCH]))
                query = {"asset_ids": ids, "network_id": self._network_id}
                for row in self.get("/assets/price", query):
                    if self._is_a_price(row):
                        mid, locked = (
                            Fraction(str(row["price"])),
                            Fraction(str(row["total_lockup"])),
                        )
                        depth = min(int(mid * locked * ONE), ALL_ALGO)
                        prices[row["asset_id"]] = Price(mid, depth, self.name, round_, ts)
        except (PlatformError, LookupError, TypeError, ValueError) as error:
            logger.warning("Pricing from pools, because Vestige failed: %r", error)
        return Quotes(ts, prices)

    def _is_a_price(self, row: Json) -> bool:
        """An asset that Vestige does not know comes back at 0.0."""
        trusted = (row.get("confidence") or 0) >= self._min_confidence
        return trusted and (row["price"] or 0) > 0 and row["denominating_asset_id"] == ALGO
