"""Finding Tinyman and Pact pools on the chain itself."""

import base64
import struct
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from algosdk import logic

from arena.algorand.clients.indexer import Indexer
from arena.algorand.dexes import (
    PACT,
    PACT_STABLE,
    PACT_WEIGHTED,
    TINYMAN,
    TINYMAN_V1,
    Dexes,
    app_address,
)
from arena.algorand.transactions import ALGO

# A Tinyman v2 pool's address is that of this program, with the app and the two assets filled in.
TINYMAN_PROGRAM = base64.b64decode(
    "BoAYAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgQBbNQA0ADEYEkQxGYEBEkSBAUM="
)
# An LP token is made soon after its pool: within 700 ids, for each mainnet pool of August 2025.
PACT_TOKEN_GAP = 1_000
NAMES = {
    TINYMAN: "Tinyman",
    TINYMAN_V1: "Tinyman v1",
    PACT: "Pact",
    PACT_STABLE: "Pact stable",
    PACT_WEIGHTED: "Pact weighted",
}


@dataclass(frozen=True)
class Pool:
    address: str
    dex: str
    app: int
    asset_a: int
    asset_b: int
    token: int

    def __str__(self) -> str:
        return f"{NAMES[self.dex]} pool {self.address}"

    def prices(self, asset: int) -> bool:
        """Whether it can price an asset. Stableswap ratios cannot, and Tinyman v1 can be faked."""
        has_formula = self.dex in (TINYMAN, PACT, PACT_WEIGHTED)
        return has_formula and {self.asset_a, self.asset_b} == {asset, ALGO}


def tinyman_address(app: int, asset: int, other: int) -> str:
    filled = struct.pack(">3Q", app, max(asset, other), min(asset, other))
    return str(logic.address(TINYMAN_PROGRAM[:3] + filled + TINYMAN_PROGRAM[27:]))


@dataclass
class Finder:
    indexer: Indexer
    dexes: Dexes
    listed_pact_pools: Collection[int]

    def against_algo(self, asset: int, known: Collection[int]) -> Iterator[Pool | None]:
        """The asset's ALGO pools, but for the Pact applications already `known`."""
        app = self.dexes.tinyman
        yield self.tinyman(tinyman_address(app, asset, ALGO), app)
        pair = struct.pack(">2Q", ALGO, asset)
        boxes = [(factory, name) for factory, name in self._factory_boxes if name.startswith(pair)]
        made = [int.from_bytes(self.indexer.box(*box)) for box in boxes]
        yield from (self.pact(app) for app in (*made, *self.listed_pact_pools) if app not in known)

    def issuer_of(self, token: int, unit: str, creator: str, reserve: str) -> Pool | None:
        """The pool whose LP token this is. Anyone can copy a name, so the pool must agree."""
        pool = None
        if creator == app_address(self.dexes.tinyman):
            pool = self.tinyman(reserve, self.dexes.tinyman)
        elif unit in ("TM1POOL", "TMPOOL11"):
            pools = (self.tinyman(creator, app, token) for app in self.dexes.tinyman_v1)
            pool = next(filter(None, pools), None)
        else:
            apps = (*range(max(token - PACT_TOKEN_GAP, 1), token), *self.listed_pact_pools)
            pool = next((self.pact(app) for app in apps if app_address(app) == creator), None)
        return pool if pool and pool.token == token else None

    def tinyman(self, address: str, app: int, v1_token: int = 0) -> Pool | None:
        match self.indexer.local_state(address, app)[1]:
            case {b"asset_1_id": int(a), b"pool_token_asset_id": int(token), **rest}:
                return Pool(address, TINYMAN, app, a, int(rest.get(b"asset_2_id", ALGO)), token)
            case {b"a1": int(a), **rest} if v1_token:
                return Pool(address, TINYMAN_V1, app, a, int(rest.get(b"a2", ALGO)), v1_token)
        return None

    def pact(self, app: int) -> Pool | None:
        """An application's Pact pool. State can be faked, so Pact must have made it."""
        _, creator, state = self.indexer.application(app)
        match state:
            case {b"CONFIG": bytes(config), b"LTID": int(token)} if len(config) >= 16:
                stable = b"INITIAL_A" in state or state.get(b"CONTRACT_NAME") == b"[SI] PACT AMM"
                dex, (a, b) = PACT_STABLE if stable else PACT, struct.unpack_from(">2Q", config)
            case {b"asset_b": int(b), b"lp_asset": int(token), b"weight_a": _, b"vault": vault} if (
                token and vault == self.dexes.pact_vault
            ):
                dex, a = PACT_WEIGHTED, int(state.get(b"asset_a", ALGO))
            case _:
                return None
        if creator in self._pact_creators(dex) or app in self.listed_pact_pools:
            return Pool(app_address(app), dex, app, a, b, token)
        return None

    def _pact_creators(self, dex: str) -> set[str]:
        dexes = self.dexes
        if dex == PACT_WEIGHTED:
            return {app_address(dexes.pact_weighted_factory)}
        factories = set(map(app_address, dexes.pact_factories))
        return factories | {dexes.pact_stable_creator} if dex == PACT_STABLE else factories

    @cached_property
    def _factory_boxes(self) -> list[tuple[int, bytes]]:
        """A box is named by a pool's two assets, fee and version, and holds its application."""
        factories = self.dexes.pact_factories
        return [(app, name) for app in factories for name in self.indexer.box_names(app)]
