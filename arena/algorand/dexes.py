"""Which application calls are Tinyman's and Pact's."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from algosdk.logic import get_application_address

from arena.algorand.transactions import Call, Transaction

SWAP, LIQUIDITY = "swap", "liquidity"
TINYMAN, TINYMAN_V1, PACT, PACT_STABLE = "tinyman", "tinyman-v1", "pact", "pact-stable"

METHODS = {
    TINYMAN: {
        b"swap": SWAP,
        b"flash_loan": SWAP,
        b"verify_flash_loan": SWAP,
        b"flash_swap": SWAP,
        b"verify_flash_swap": SWAP,
        b"add_initial_liquidity": LIQUIDITY,
        b"add_liquidity": LIQUIDITY,
        b"remove_liquidity": LIQUIDITY,
    },
    # `redeem` pays out what an earlier swap left in the pool.
    TINYMAN_V1: {b"swap": SWAP, b"redeem": SWAP, b"mint": LIQUIDITY, b"burn": LIQUIDITY},
    PACT: {b"SWAP": SWAP, b"ADDLIQ": LIQUIDITY, b"REMLIQ": LIQUIDITY},
}


@dataclass(frozen=True)
class Dexes:
    """The applications of one network."""

    tinyman: int
    tinyman_v1: tuple[int, ...]
    pact_factories: tuple[int, ...]


NETWORKS = {
    "mainnet": Dexes(1002541853, (350338509, 552635992), (1072843805, 1076423760)),
    "testnet": Dexes(148607000, (21580889, 62368684), (166540424, 190269485)),
}


class PoolCall(NamedTuple):
    dex: str
    app: int
    pool: str
    kind: str
    senders: tuple[str, ...]


@lru_cache(maxsize=4096)
def app_address(app: int) -> str:
    return str(get_application_address(app))


def pact_claims(transactions: Iterable[Transaction]) -> set[int]:
    """Applications that are called like Pact pools. This is unverified: any app can imitate one."""
    calls = (call for transaction in transactions for call in transaction.calls)
    return {call.app for call in calls if call.app and call.method in METHODS[PACT]}


def pool_calls(
    transactions: Iterable[Transaction], dexes: Dexes, pact_pools: Container[int]
) -> Iterator[PoolCall]:
    for transaction in transactions:
        for call in transaction.calls:
            dex, pool = _target(call, dexes, pact_pools)
            if pool and call.method in METHODS[dex]:
                yield PoolCall(dex, call.app, pool, METHODS[dex][call.method], call.senders)


def _target(call: Call, dexes: Dexes, pact_pools: Container[int]) -> tuple[str, str]:
    if call.app == dexes.tinyman:
        return TINYMAN, next(iter([*call.local_changes, *call.accounts]), "")
    if call.app in dexes.tinyman_v1:
        return TINYMAN_V1, call.senders[-1]
    if call.app in pact_pools:
        return PACT, app_address(call.app)
    return "", ""
