"""The price of any asset at any moment of a stretch: Vestige's, or else the deepest pool's."""

from dataclasses import asdict
from fractions import Fraction

from arena.algorand.clients.indexer import Indexer
from arena.algorand.clients.vestige import Quotes
from arena.algorand.ledger.rounds import Rounds
from arena.algorand.pricing.catalog import Catalog
from arena.algorand.pricing.pools import Pool
from arena.algorand.pricing.prices import ALL_ALGO, PAR, Asset, Moment, Price
from arena.algorand.pricing.reserves import EVEN, History, Reserves, look_back
from arena.algorand.transactions import ALGO, Json
from seasons.rules import HOUR, ONE


class LivePrices:
    """It keeps every price that it gives, so that the ledger can store them."""

    def __init__(
        self,
        indexer: Indexer,
        catalog: Catalog,
        stretch: Rounds,
        reserves: Json,
        quotes: Quotes,
        min_depth: int,
    ) -> None:
        self.used: dict[tuple[Moment, int], Price | None] = {}
        self._indexer, self._catalog, self._stretch = indexer, catalog, stretch
        self._before, self._quotes = reserves, quotes
        self._min_depth = max(min_depth, 1)
        self._histories: dict[str, History] = {}

    def asset(self, asset: int) -> Asset:
        return self._catalog.asset(asset)

    def price(self, asset: int, moment: Moment) -> Price | None:
        if asset == ALGO:
            return PAR
        if (moment, asset) not in self.used:
            self.used[moment, asset] = self._find(asset, moment)
        return self.used[moment, asset]

    def reserves(self, ts: int) -> Json:
        """Pool reserves at `ts`, where the next stretch starts. Idle pools are kept an hour."""
        used = {address: pool["used"] for address, pool in self._before.items()}
        used |= dict.fromkeys(self._histories, ts)
        return {
            address: {"used": at, "state": asdict(self._history(pool).last)}
            for address, at in used.items()
            if at > ts - HOUR and (pool := self._catalog.by_address.get(address))
        }

    def _find(self, asset: int, moment: Moment) -> Price | None:
        pools = self._catalog.pools(asset)
        if issuer := next((pool for pool in pools if pool.token == asset), None):
            return self._share(issuer, moment)
        quote = self._quotes.at(asset, moment.ts)
        if quote and quote.depth >= self._min_depth:
            return quote
        ratios = (self._ratio(pool, asset, moment) for pool in pools if pool.prices(asset))
        return max(filter(None, ratios), key=lambda price: price.depth, default=None)

    def _ratio(self, pool: Pool, asset: int, moment: Moment) -> Price | None:
        state = self._history(pool).at(moment)
        algo, held = (state.a, state.b) if pool.asset_a == ALGO else (state.b, state.a)
        # Pact publishes no formula for uneven weights. At even ones the price is the ratio.
        if algo < self._min_depth or not held or state.weight != EVEN:
            return None
        mid = Fraction(algo, ONE) / Fraction(held, 10 ** self.asset(asset).decimals)
        return Price(mid, algo, str(pool), state.round, state.ts)

    def _share(self, pool: Pool, moment: Moment) -> Price | None:
        """An LP token is its share of both reserves, so both need a price."""
        state, value = self._history(pool).at(moment), 0
        for asset, amount in ((pool.asset_a, state.a), (pool.asset_b, state.b)):
            # A real pool is younger than its assets, which also ends the recursion.
            price = self.price(asset, moment) if asset < pool.token else None
            if price is None or not state.issued:
                return None
            value += price.value(self.asset(asset), amount)
        mid = Fraction(value, ONE) / Fraction(state.issued, 10 ** self.asset(pool.token).decimals)
        return Price(mid, min(value, ALL_ALGO), f"Share of {pool}", state.round, state.ts)

    def _history(self, pool: Pool) -> History:
        if pool.address not in self._histories:
            if stored := self._before.get(pool.address):
                before = Reserves(**stored["state"])
            else:
                before = look_back(self._indexer, pool, self._stretch.first - 1)
            self._histories[pool.address] = History(pool, before, self._stretch.of(pool.address))
        return self._histories[pool.address]
