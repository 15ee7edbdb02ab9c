"""What one atomic group did to one account.

A group can hold a swap and a deposit at once, so it is split by who was on the other side.
Only what went to and from another bot or a known pool can be earned; the rest is a flow.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from arena.algorand.dexes import LIQUIDITY, SWAP, Dexes, PoolCall, pool_calls
from arena.algorand.transactions import ALGO, Amounts, Move, Transaction, negated, net, total

PEER, FLOW, FEE = "peer", "flow", "fee"


@dataclass(frozen=True)
class Effect:
    """`moved` is the sum of `peers`, `pools` and `external`, and leaves out the fees."""

    group: str
    round: int
    ts: int
    fees: int
    moved: Amounts
    peers: dict[str, Amounts]
    pools: Amounts
    pool_kind: str
    external: Amounts
    destroyed: tuple[int, ...]

    @property
    def kind(self) -> str:
        if self.peers:
            return PEER
        if self.pools:
            return self.pool_kind
        return FLOW if self.external or self.destroyed else FEE

    @property
    def net(self) -> Amounts:
        return self.moved | ({ALGO: self.moved.get(ALGO, 0) - self.fees} if self.fees else {})

    @property
    def matters(self) -> bool:
        """Whether the account was affected. Its history also lists groups that only mention it."""
        return bool(self.fees or self.moved or self.destroyed)


def classify(
    group: Sequence[Transaction],
    address: str,
    entrants: Container[str],
    dexes: Dexes,
    pact_pools: Container[int],
) -> Effect:
    moves = [move for transaction in group for move in transaction.moves]
    moved = net(moves, address)
    peers = _peer_trades(moves, address, entrants)
    rest = total(moved, *map(negated, peers.values()))
    pools, pool_kind = _pool_trade(moves, list(pool_calls(group, dexes, pact_pools)), address, rest)
    return Effect(
        group=group[0].group,
        round=group[0].round,
        ts=group[0].ts,
        fees=sum(fee for each in group for payer, fee in each.fees if payer == address),
        moved=moved,
        peers=peers,
        pools=pools,
        pool_kind=pool_kind,
        external=total(rest, negated(pools)),
        destroyed=tuple(a for each in group if address in each.named for a in each.destroyed),
    )


def carry(holdings: Amounts, effect: Effect) -> Amounts:
    """The holdings after a group. Destroying an asset takes its supply and states no amount."""
    after = total(holdings, effect.net)
    return {asset: amount for asset, amount in after.items() if asset not in effect.destroyed}


def _peer_trades(moves: list[Move], address: str, entrants: Container[str]) -> dict[str, Amounts]:
    """Read from the transfers between the two alone, so that both sides see the same trade."""
    own = [move for move in moves if address in (move.sender, move.receiver) and not move.forced]
    others = {party for move in own for party in (move.sender, move.receiver)} - {address}
    trades = {}
    for other in sorted(others):
        change = total(negated(net(own, other)))
        if other in entrants and change and min(change.values()) < 0 < max(change.values()):
            trades[other] = change
    return trades


def _pool_trade(
    moves: list[Move], calls: list[PoolCall], address: str, rest: Amounts
) -> tuple[Amounts, str]:
    """All that the account's pools paid out less all that they took in, whoever paid it.

    Otherwise a friend could pay a swap's input and the output would be profit.
    """
    paid = {move.receiver for move in moves if move.sender == address and not move.forced}
    paid_by = {move.sender for move in moves if move.receiver == address}
    calls = [call for call in calls if call.pool != address]
    direct = [
        call
        for call in calls
        if call.senders[-1] == address
        or (call.accounts & paid and (call.accounts & paid_by or address in call.senders))
    ]
    routed = [call for call in calls if call in direct or address in call.senders]
    change = _paid_out(moves, routed)
    # A router trades in its own name. It did so for this account if the assets ended up there.
    if not all(amount * rest.get(asset, 0) > 0 for asset, amount in change.items()):
        routed, change = direct, _paid_out(moves, direct)
    return change, LIQUIDITY if any(call.kind == LIQUIDITY for call in routed) else SWAP


def _paid_out(moves: list[Move], calls: list[PoolCall]) -> Amounts:
    """A vault also pays for pools that the ledger does not know, which is no trade."""
    pools, vaults = {call.pool for call in calls}, {call.vault for call in calls} - {""}
    own = [move for move in moves if move.sender not in vaults or not pools.isdisjoint(move.via)]
    return total(negated(net(own, *pools, *vaults)))
