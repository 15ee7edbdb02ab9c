"""A pool's reserves at any round, from the new totals that each of its calls records."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from arena.algorand.clients.indexer import Indexer
from arena.algorand.dexes import PACT, PACT_STABLE, PACT_WEIGHTED, TINYMAN, TINYMAN_V1
from arena.algorand.pricing.pools import Pool
from arena.algorand.pricing.prices import Moment
from arena.algorand.transactions import Transaction

EVEN = 5_000  # a weight of one half, in basis points
FIELDS = ("a", "b", "issued", "weight")
KEYS = {
    TINYMAN: (b"asset_1_reserves", b"asset_2_reserves", b"issued_pool_tokens"),
    TINYMAN_V1: (b"s1", b"s2", b"ilt"),
    PACT: (b"A", b"B", b"L"),
    PACT_STABLE: (b"A", b"B", b"L"),
    PACT_WEIGHTED: (b"reserve_a", b"reserve_b", b"issued_lp", b"weight_a"),
}
SHORT_LOOK_BACK, LONG_LOOK_BACK = 100, 20_000  # in transactions


@dataclass(frozen=True)
class Reserves:
    """A pool's own totals, without the fees and gifts in its balances. 0 is empty or unknown."""

    a: int = 0
    b: int = 0
    issued: int = 0
    round: int = 0  # of the last change
    ts: int = 0
    weight: int = EVEN  # the first asset's, which a weighted pool's manager may change


class History:
    """The reserves through a stretch. Within a round only its last state counts."""

    def __init__(self, pool: Pool, before: Reserves, transactions: Iterable[Transaction]) -> None:
        self._states = [before]
        for each in transactions:
            if changed := changes(pool, each):
                self._states.append(replace(self.last, **changed, round=each.round, ts=each.ts))

    @property
    def last(self) -> Reserves:
        return self._states[-1]

    def at(self, moment: Moment) -> Reserves:
        after = bisect_right(self._states, moment, lo=1, key=lambda at: Moment(at.ts, at.round))
        return self._states[after - 1]


def changes(pool: Pool, transaction: Transaction) -> dict[str, int]:
    stored: dict[bytes, int] = {}
    for call in transaction.calls:
        if call.app == pool.app:
            local = call.local_changes.get(pool.address, {})
            stored |= local if pool.dex in (TINYMAN, TINYMAN_V1) else call.global_changes
    return {field: stored[key] for field, key in _keys(pool).items() if key in stored}


def look_back(indexer: Indexer, pool: Pool, round_: int) -> Reserves:
    """The reserves at the end of a past round."""
    past = indexer.transactions(pool.address, None, round_, limit=SHORT_LOOK_BACK)
    found: dict[str, int] = {}
    if _search(pool, islice(past, SHORT_LOOK_BACK), found):
        return Reserves(**found)
    # Swaps do not record the LP tokens issued. If nothing since has either, today's figure holds.
    now, state = _current(indexer, pool)
    later = indexer.transactions(pool.address, round_ + 1, now) if now > round_ else ()
    since = {field for each in later for field in changes(pool, each)}
    found = {field: value for field, value in state.items() if field not in since} | found
    if not found.keys() >= _keys(pool).keys():
        _search(
            pool, islice(indexer.transactions(pool.address, None, round_), LONG_LOOK_BACK), found
        )
    if pool.dex == PACT_WEIGHTED:
        found.setdefault("weight", 0)
    return Reserves(**found)


def _keys(pool: Pool) -> dict[str, bytes]:
    return dict(zip(FIELDS, KEYS[pool.dex], strict=False))


def _search(pool: Pool, newest_first: Iterable[Transaction], found: dict[str, int]) -> bool:
    for each in newest_first:
        if changed := changes(pool, each):
            for field, value in {**changed, "round": each.round, "ts": each.ts}.items():
                found.setdefault(field, value)
            if found.keys() >= _keys(pool).keys():
                return True
    return False


def _current(indexer: Indexer, pool: Pool) -> tuple[int, dict[str, int]]:
    if pool.dex in (TINYMAN, TINYMAN_V1):
        round_, state = indexer.local_state(pool.address, pool.app)
    else:
        round_, _, state = indexer.application(pool.app)
    values = [(field, state.get(key)) for field, key in _keys(pool).items()]
    return round_, {field: value for field, value in values if isinstance(value, int)}
