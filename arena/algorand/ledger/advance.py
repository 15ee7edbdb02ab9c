"""Advances a season's ledger by a stretch of rounds: read, classify, price, store atomically."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from arena.algorand.clients.indexer import Block, Indexer
from arena.algorand.clients.vestige import Quotes
from arena.algorand.dexes import pact_claims, pool_calls
from arena.algorand.ledger import storage, wallet_account
from arena.algorand.ledger.classify import classify
from arena.algorand.ledger.rounds import Rounds
from arena.algorand.pricing.catalog import Catalog
from arena.algorand.pricing.live_prices import LivePrices
from arena.algorand.transactions import ALGO, Amounts, Transaction, amounts_of, groups, in_order
from arena.models import Holding, Ledger, Mismatch, Wallet
from seasons.rules import micros
from zorlek.lib.leases import Lease


def advance(
    ledger: Ledger,
    lease: Lease,
    to: Block,
    indexer: Indexer,
    catalog: Catalog,
    quote: Callable[[Iterable[int]], Quotes],
    now: datetime,
) -> None:
    rows = storage.wallets_by(ledger, to.round).select_related("entry__season").order_by("pk")
    wallets = {wallet.entry.address: wallet for wallet in rows}
    accounts = _accounts(wallets.values(), ledger)
    stretch = Rounds(indexer, ledger.round + 1, to.round, len(wallets) + len(ledger.reserves))
    starts = {each.address: each.start for each in accounts}
    found = {
        address: list(_groups(wallet, stretch, catalog, starts))
        for address, wallet in wallets.items()
    }
    effects = {address: [group.effect for group in own] for address, own in found.items()}

    held = {asset for each in accounts for asset in each.holdings}
    moved = {asset for own in effects.values() for effect in own for asset in effect.moved}
    catalog.search_again(held)
    quotes = quote(held | moved | _underlying(held | moved, catalog))
    min_depth = micros(ledger.season.rules.min_pool_algo)
    prices = LivePrices(indexer, catalog, stretch, ledger.reserves, quotes, min_depth)

    # The next round may carry the same time as this one, so its second is not over yet.
    seconds = ledger.ts, to.ts - 1
    adopted = _adopted(wallets, accounts, seconds)
    corrections = {
        row.wallet.entry.address: {ts: amounts_of(row.difference)} for row, ts in adopted.items()
    }
    results = list(wallet_account.advance(accounts, effects, corrections, seconds, prices))
    reserves = prices.reserves(to.ts)
    update = storage.StretchUpdate(
        to, wallets, accounts, found, results, prices.used, reserves, adopted
    )
    storage.store(ledger, lease, update, now)


def _accounts(wallets: Iterable[Wallet], ledger: Ledger) -> list[wallet_account.WalletAccount]:
    holdings: dict[int, Amounts] = defaultdict(dict)
    values: dict[int, Amounts] = defaultdict(dict)
    for row in Holding.objects.filter(wallet__entry__season=ledger.season):
        holdings[row.wallet_id][row.asset_id] = int(row.amount)
        if row.value is not None:
            values[row.wallet_id][row.asset_id] = row.value
    return [
        wallet_account.WalletAccount(
            each.entry.address, each.start, each.end, holdings[each.pk], values[each.pk]
        )
        for each in wallets
    ]


def _groups(
    wallet: Wallet, stretch: Rounds, catalog: Catalog, starts: dict[str, int]
) -> Iterator[storage.Classified]:
    address = wallet.entry.address
    for own in groups(stretch.of(address)):
        first = own[0]
        if first.round <= wallet.opening_round or first.ts > wallet.end:
            continue
        pact_pools = catalog.check_pact(pact_claims(own))
        members = _with_pools(own, stretch, catalog, pact_pools)
        entrants = {other for other, start in starts.items() if start < first.ts}
        effect = classify(members, address, entrants, catalog.dexes, pact_pools)
        if effect.matters:
            yield storage.Classified(effect, members, sorted(pact_pools))


def _with_pools(
    own: list[Transaction], stretch: Rounds, catalog: Catalog, pact_pools: set[int]
) -> list[Transaction]:
    """An account's feed leaves out what others in its group paid to the same pools."""
    members = list(own)
    for call in pool_calls(own, catalog.dexes, pact_pools):
        catalog.add_traded_pool(call)
        for account in call.accounts:
            members += [each for each in stretch.of(account) if each.group == own[0].group]
    return in_order(members)


def _underlying(assets: set[int], catalog: Catalog) -> set[int]:
    """The assets that the LP tokens among these are shares of."""
    pools = (
        pool for asset in assets - {ALGO} for pool in catalog.pools(asset) if pool.token == asset
    )
    return {asset for pool in pools for asset in (pool.asset_a, pool.asset_b)}


def _adopted(
    wallets: dict[str, Wallet],
    accounts: list[wallet_account.WalletAccount],
    seconds: tuple[int, int],
) -> dict[Mismatch, int]:
    """The corrections that maintainers asked for, each at its wallet's last mark in the stretch."""
    waiting = Mismatch.objects.filter(closed_at=None).exclude(adopted_by=None)
    by_wallet = {row.wallet_id: row for row in waiting.select_related("wallet__entry")}
    return {
        row: marks[-1]
        for each in accounts
        if (row := by_wallet.get(wallets[each.address].pk))
        and (marks := each.marks(*seconds))
        and marks[-1] > each.start
    }
