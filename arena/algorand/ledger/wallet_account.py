"""Accounting for one wallet. A change of value that was not earned is recorded as a flow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import floor

from arena.algorand.ledger.classify import PEER, Effect, carry
from arena.algorand.ledger.results import Flowed, Result, Traded, Valued, legs, trade, worth
from arena.algorand.pricing.prices import Moment, PriceSource
from arena.algorand.transactions import ALGO, Amounts, negated, total
from seasons.rules import MINUTE, ONE


def mark_after(ts: int) -> int:
    """The last second of the minute that `ts` is in."""
    return ts - ts % MINUTE + MINUTE - 1


@dataclass
class WalletAccount:
    """It is first valued at the end of second `start`, and last at the end of `end`."""

    address: str
    start: int
    end: int
    holdings: Amounts
    # What each priced holding was worth when it was last valued.
    values: Amounts = field(default_factory=dict)

    def marks(self, first: int, last: int) -> list[int]:
        first, last = max(first, self.start), min(last, self.end)
        seconds = {self.start, *range(mark_after(first), last + 1, MINUTE), self.end}
        return sorted(ts for ts in seconds if first <= ts <= last)

    def mark(self, ts: int, prices: PriceSource) -> Iterator[Result]:
        moment = Moment(ts)
        if ts == self.start:
            self.values = _values(self.holdings, self.holdings, prices, moment)
        else:
            yield from self._reprice(self.holdings, str(ts), prices, moment)
        yield Valued(self.address, ts, sum(self.values.values()))

    def apply(self, effect: Effect, prices: PriceSource) -> Iterator[Result]:
        after = carry(self.holdings, effect)
        if effect.ts <= self.start:
            self.holdings = after
            return
        moment = Moment(effect.ts, effect.round)
        change = total(after, negated(self.holdings), {ALGO: effect.fees})
        trades = [part for part in (*effect.peers.values(), effect.pools) if part]
        yield from self._reprice(change, effect.group, prices, moment)
        yield from self._trades(effect, prices, moment)

        # A trade with an unpriced leg has no known gain or loss, so all of it is a flow.
        priced = [part for part in trades if worth(part, prices, moment) is not None]
        earned = self._earned(total(*priced), prices, moment)
        flow = self._gain(change, prices, moment) - earned
        unearned = total(change, *map(negated, priced))
        if unearned or flow:
            kind = _flow_kind(unearned, effect)
            yield self._flow(effect.group, kind, flow, unearned, prices, moment)
        self._hold(after, {ALGO, *change}, prices, moment)

    def correct(self, change: Amounts, ts: int, prices: PriceSource) -> Iterator[Result]:
        """Adopt the chain's balances after a mismatch."""
        after, moment, key = total(self.holdings, change), Moment(ts), f"correction:{ts}"
        if ts <= self.start:
            self.holdings = after
            return
        yield from self._reprice(change, key, prices, moment)
        gain = self._gain(change, prices, moment)
        yield self._flow(key, "correction", gain, change, prices, moment)
        self._hold(after, change, prices, moment)

    def _trades(self, effect: Effect, prices: PriceSource, moment: Moment) -> Iterator[Traded]:
        for other, change in effect.peers.items():
            # Both sides arrive at the same key, so the match is stored once.
            pair = ":".join(sorted(address[:26] for address in (self.address, other)))
            yield trade(self.address, f"{effect.group}:{pair}", PEER, other, change, prices, moment)
        if effect.pools:
            key = f"{effect.group}:{self.address}"
            yield trade(self.address, key, effect.pool_kind, "", effect.pools, prices, moment)

    def _reprice(
        self, assets: Iterable[int], key: str, prices: PriceSource, moment: Moment
    ) -> Iterator[Flowed]:
        for asset in sorted(self.holdings.keys() & assets):
            amount, before = self.holdings[asset], self.values.pop(asset, None)
            price = prices.price(asset, moment)
            if price is not None:
                self.values[asset] = price.value(prices.asset(asset), amount)
            if price is not None and before is None:
                gained = self.values[asset], {asset: amount}
                yield self._flow(f"{key}:{asset}", "price gained", *gained, prices, moment)
            elif price is None and before is not None:
                lost = -before, {asset: -amount}
                yield self._flow(f"{key}:{asset}", "price lost", *lost, prices, moment)

    def _earned(self, change: Amounts, prices: PriceSource, moment: Moment) -> int:
        """A holding's value is capped at its pool's depth, so selling the excess is no gain."""
        gain = self._gain(change, prices, moment)
        at_mid = floor((worth(change, prices, moment) or 0) * ONE)
        # Holdings are rounded down, so the two figures can differ by a millionth per asset.
        return at_mid if gain > at_mid + len(change) else gain

    def _gain(self, change: Amounts, prices: PriceSource, moment: Moment) -> int:
        before = _values(self.holdings, change, prices, moment)
        after = _values(total(self.holdings, change), change, prices, moment)
        return sum(after.values()) - sum(before.values())

    def _hold(
        self, after: Amounts, assets: Iterable[int], prices: PriceSource, moment: Moment
    ) -> None:
        self.holdings = after
        self.values = {asset: value for asset, value in self.values.items() if asset in after}
        self.values |= _values(after, assets, prices, moment)

    def _flow(
        self, key: str, kind: str, value: int, change: Amounts, prices: PriceSource, moment: Moment
    ) -> Flowed:
        described = legs(change, prices, moment)
        return Flowed(self.address, f"{key}:{self.address}", moment.ts, kind, value, described)


def advance(
    accounts: Iterable[WalletAccount],
    effects: dict[str, list[Effect]],
    corrections: dict[str, dict[int, Amounts]],
    seconds: tuple[int, int],
    prices: PriceSource,
) -> Iterator[Result]:
    """Apply the groups to every wallet in time order, and mark each minute of `seconds`.

    Both the season's ledger and an offline recomputation use this function.
    """
    first, last = seconds
    events: list[tuple[Moment, WalletAccount, Effect | Amounts | None]] = []
    for account in accounts:
        own = [effect for effect in effects.get(account.address, ()) if effect.ts <= account.end]
        events += [(Moment(effect.ts, effect.round), account, effect) for effect in own]
        adopted = corrections.get(account.address, {})
        events += [(Moment(ts), account, change) for ts, change in adopted.items()]
        events += [(Moment(ts), account, None) for ts in account.marks(first, last)]
    for moment, account, event in sorted(events, key=lambda event: event[0]):
        if event is None:
            yield from account.mark(moment.ts, prices)
        elif isinstance(event, Effect):
            yield from account.apply(event, prices)
        else:
            yield from account.correct(event, moment.ts, prices)


def _values(
    holdings: Amounts, assets: Iterable[int], prices: PriceSource, moment: Moment
) -> Amounts:
    return {
        asset: price.value(prices.asset(asset), holdings[asset])
        for asset in assets
        if asset in holdings and (price := prices.price(asset, moment))
    }


def _flow_kind(unearned: Amounts, effect: Effect) -> str:
    if not unearned:
        return "past the cap"
    if not effect.external and not effect.destroyed:
        return "unpriced trade"
    if min(unearned.values()) > 0:
        return "deposit"
    return "withdrawal" if max(unearned.values()) < 0 else "transfer"
