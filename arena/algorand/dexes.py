"""Which application calls are Tinyman's and Pact's."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from algosdk.abi import Method
from algosdk.logic import get_application_address

from arena.algorand.transactions import Call, Transaction

SWAP, LIQUIDITY = "swap", "liquidity"
TINYMAN, TINYMAN_V1, PACT, PACT_STABLE = "tinyman", "tinyman-v1", "pact", "pact-stable"
PACT_WEIGHTED = "pact-vault"  # its reserves lie in a vault that all such pools share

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
    PACT_WEIGHTED: {
        Method.from_signature(signature).get_selector(): kind
        for signature, kind in (
            ("swap(txn,uint64)uint64", SWAP),
            ("add_liquidity(txn,txn)uint64", LIQUIDITY),
            ("remove_liquidity(axfer,uint64,uint64)void", LIQUIDITY),
        )
    },
}


@dataclass(frozen=True)
class Dexes:
    """The applications of one network."""

    tinyman: int
    tinyman_v1: tuple[int, ...]
    pact_factories: tuple[int, ...]
    pact_stable_creator: str = ""  # an account, since no factory makes stableswap pools
    pact_weighted_factory: int = 0
    pact_vault: int = 0


NETWORKS = {
    "mainnet": Dexes(
        tinyman=1002541853,
        tinyman_v1=(350338509, 552635992),
        pact_factories=(1072843805, 1076423760),
        pact_stable_creator="PACTFIIFTBWHD52WFMKTSCDZWFVWZK4ZDSWIZHMROZLYD5PZFA4TLCWP7I",
        pact_weighted_factory=3656084442,
        pact_vault=3656084807,
    ),
    "testnet": Dexes(148607000, (21580889, 62368684), (166540424, 190269485)),
}


class PoolCall(NamedTuple):
    dex: str
    app: int
    pool: str
    kind: str
    senders: tuple[str, ...]
    vault: str = ""  # the account that holds its reserves, if the pool's own does not

    @property
    def accounts(self) -> set[str]:
        return {self.pool, self.vault} - {""}


@lru_cache(maxsize=4096)
def app_address(app: int) -> str:
    return str(get_application_address(app))


def pact_claims(transactions: Iterable[Transaction]) -> set[int]:
    """Applications that are called like Pact pools. This is unverified: any app can imitate one."""
    calls = (call for transaction in transactions for call in transaction.calls)
    methods = METHODS[PACT] | METHODS[PACT_WEIGHTED]
    return {call.app for call in calls if call.app and call.method in methods}


def pool_calls(
    transactions: Iterable[Transaction], dexes: Dexes, pact_pools: Container[int]
) -> Iterator[PoolCall]:
    for transaction in transactions:
        for call in transaction.calls:
            dex, pool = _target(call, dexes, pact_pools)
            if pool and call.method in METHODS[dex]:
                vault = app_address(dexes.pact_vault) if dex == PACT_WEIGHTED else ""
                yield PoolCall(dex, call.app, pool, METHODS[dex][call.method], call.senders, vault)


def _target(call: Call, dexes: Dexes, pact_pools: Container[int]) -> tuple[str, str]:
    if call.app == dexes.tinyman:
        return TINYMAN, next(iter([*call.local_changes, *call.accounts]), "")
    if call.app in dexes.tinyman_v1:
        return TINYMAN_V1, call.senders[-1]
    if call.app in pact_pools:
        weighted = dexes.pact_vault and call.method in METHODS[PACT_WEIGHTED]
        return PACT_WEIGHTED if weighted else PACT, app_address(call.app)
    return "", ""
