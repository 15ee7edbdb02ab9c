"""The assets and pools of a network. Each is looked up once and stored immediately."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, fields
from datetime import datetime, timedelta

from django.conf import settings

from arena import models
from arena.algorand.clients.indexer import Indexer
from arena.algorand.dexes import NETWORKS, PACT, PACT_STABLE, PACT_WEIGHTED, TINYMAN, PoolCall
from arena.algorand.pricing.pools import Finder, Pool
from arena.algorand.pricing.prices import NATIVE, Asset
from arena.algorand.transactions import ALGO
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import parsing_answer
from zorlek.lib.text import printable

SEARCH_EVERY = timedelta(hours=1)
SEARCHES_A_RUN = 3


class UnknownAsset(PlatformError):
    """The indexer has no asset of that id."""


class Catalog:
    def __init__(self, indexer: Indexer, network: str, now: datetime) -> None:
        self.network, self.dexes = network, NETWORKS[network]
        self.pact_pools: set[int] = set()
        self._indexer, self._now = indexer, now
        self._finder = Finder(indexer, self.dexes, settings.PACT_POOLS[network])
        self._assets = {row.asset_id: row for row in models.Asset.objects.filter(network=network)}
        self._pools: dict[int, list[Pool]] = defaultdict(list)
        self.by_address: dict[str, Pool] = {}
        self._not_pact_pools: set[int] = set()
        rows = models.Pool.objects.filter(network=network).order_by("pk")
        for values in rows.values_list(*(field.name for field in fields(Pool))):
            self._index(Pool(*values))

    def asset(self, asset: int) -> Asset:
        if asset == ALGO:
            return NATIVE
        row = self._row(asset)
        return Asset(asset, row.unit, row.decimals)

    def look_up(self, assets: Iterable[int], limit: int) -> None:
        """Learn the names and decimals of a few assets early, for pages. No result needs it."""
        new = [each for each in dict.fromkeys(assets) if each != ALGO and each not in self._assets]
        for asset in new[:limit]:
            with suppress(UnknownAsset):
                self._row(asset)

    def pools(self, asset: int) -> list[Pool]:
        """Those that hold the asset or issue it."""
        if (row := self._row(asset)).searched_at is None:
            self._search(row)
        return self._pools[asset]

    def search_again(self, assets: Iterable[int]) -> None:
        """Look for newly opened pools, for the few assets that have waited longest."""
        due = [
            (row.searched_at, asset)
            for asset in set(assets)
            if (row := self._assets.get(asset))
            and row.searched_at
            and row.searched_at <= self._now - SEARCH_EVERY
        ]
        for _, asset in sorted(due)[:SEARCHES_A_RUN]:
            self._search(self._assets[asset])

    def check_pact(self, apps: set[int]) -> set[int]:
        """Those of the applications that really are Pact pools."""
        for app in sorted(apps - self.pact_pools - self._not_pact_pools):
            self._store(self._finder.pact(app))
        self._not_pact_pools |= apps - self.pact_pools
        return apps & self.pact_pools

    def add_traded_pool(self, call: PoolCall) -> None:
        """Record a pool that a bot traded in, from that round on, without waiting for a search."""
        if call.dex == TINYMAN and call.pool not in self.by_address:
            self._store(self._finder.tinyman(call.pool, call.app))

    def _row(self, asset: int) -> models.Asset:
        if asset not in self._assets:
            answer = self._indexer.find(f"/v2/assets/{asset}", {"include-all": "true"})
            if answer is None:
                raise UnknownAsset(f"The indexer does not know asset {asset}.")
            with parsing_answer("indexer"):
                params = answer["asset"]["params"]
                about = {
                    "unit": printable(params.get("unit-name", ""), "")[:8],
                    "decimals": range(20)[params["decimals"]],
                    "creator": params["creator"],
                    "reserve": params.get("reserve", ""),
                }
            self._assets[asset], _ = models.Asset.objects.get_or_create(
                network=self.network, asset_id=asset, defaults=about
            )
        return self._assets[asset]

    def _search(self, row: models.Asset) -> None:
        issuer = self._finder.issuer_of(row.asset_id, row.unit, row.creator, row.reserve)
        for pool in (
            [issuer] if issuer else self._finder.against_algo(row.asset_id, self.pact_pools)
        ):
            self._store(pool)
        row.searched_at = self._now
        row.save(update_fields=["searched_at"])

    def _store(self, pool: Pool | None) -> None:
        if pool and pool.address not in self.by_address:
            row = models.Pool(network=self.network, **asdict(pool))
            models.Pool.objects.bulk_create([row], ignore_conflicts=True)
            self._index(pool)

    def _index(self, pool: Pool) -> None:
        self.by_address[pool.address] = pool
        if pool.dex in (PACT, PACT_STABLE, PACT_WEIGHTED):
            self.pact_pools.add(pool.app)
        for asset in (pool.asset_a, pool.asset_b, pool.token):
            self._pools[asset].append(pool)
