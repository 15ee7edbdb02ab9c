"""Checking the ledger against the chain's own balances."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from arena.algorand.clients.indexer import Indexer
from arena.algorand.dexes import NETWORKS
from arena.algorand.ledger.classify import carry, classify
from arena.algorand.ledger.storage import wallets_by
from arena.algorand.transactions import Amounts, amounts_as_text, groups, negated, total
from arena.models import Ledger, Mismatch, Wallet
from submissions.notices import notify_maintainers
from zorlek.lib.leases import Lease

EVERY = timedelta(hours=1)
WALLETS_A_RUN = 4


def reconcile(ledger: Ledger, lease: Lease, indexer: Indexer, now: datetime) -> None:
    """Check the few wallets that have waited longest. The lease stops their holdings changing."""
    due = wallets_by(ledger, ledger.round).filter(reconciled_at__lte=now - EVERY)
    for wallet in due.select_related("entry").order_by("reconciled_at", "pk")[:WALLETS_A_RUN]:
        address = wallet.entry.address
        # Stamped first, so that an account that cannot be read does not hold up the others.
        Wallet.objects.filter(pk=wallet.pk).update(reconciled_at=now)
        account = indexer.account(address)
        if account.round < ledger.round:
            continue
        holdings = {row.asset_id: int(row.amount) for row in wallet.holdings.all()}
        if account.round > ledger.round:
            dexes = NETWORKS[ledger.season.rules.network]
            for group in groups(indexer.transactions(address, ledger.round + 1, account.round)):
                holdings = carry(holdings, classify(group, address, (), dexes, ()))
        with transaction.atomic():
            lease.write(round=ledger.round)
            _record(wallet, account.round, total(account.holdings, negated(holdings)), now)


def adopt(mismatches: QuerySet[Mismatch], by: User) -> int:
    """Have the ledger take the chain's balances at its next mark, as a flow and never as PnL."""
    return mismatches.filter(closed_at=None, adopted_by=None).update(adopted_by=by)


def _record(wallet: Wallet, round_: int, difference: Amounts, now: datetime) -> None:
    stored = amounts_as_text(difference)
    still_open = wallet.mismatches.filter(closed_at=None)
    still_open.exclude(difference=stored).update(closed_at=now)
    if not stored or still_open.exists():
        return
    mismatch = wallet.mismatches.create(round=round_, difference=stored, found_at=now)
    amounts = ", ".join(f"{amount:+,} of asset {asset}" for asset, amount in difference.items())
    notify_maintainers(
        f"mismatch:{mismatch.pk}",
        f"The ledger and the chain disagree about {wallet.entry}",
        f"At round {round_} the chain differs from the ledger by these base units: {amounts}.",
        now,
        f"/admin/arena/mismatch/{mismatch.pk}/change/",
    )
