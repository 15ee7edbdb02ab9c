"""Stores a stretch of rounds. The ledger's round advances in the same transaction as its rows."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from arena import models
from arena.algorand.clients.indexer import Block
from arena.algorand.ledger.classify import PEER, Effect
from arena.algorand.ledger.results import Flowed, Result, Traded, Valued
from arena.algorand.ledger.wallet_account import WalletAccount
from arena.algorand.offers.changes import settle
from arena.algorand.pricing.price_log import store_prices
from arena.algorand.pricing.prices import Moment, Price
from arena.algorand.transactions import Json, Transaction
from submissions.models import Disqualification, Entry
from zorlek.lib.leases import Lease


class Outdated(Exception):
    """A wallet entered while the stretch was being read, so it must be read again."""


class Classified(NamedTuple):
    effect: Effect
    transactions: list[Transaction]
    pact_pools: list[int]


@dataclass(frozen=True)
class StretchUpdate:
    to: Block
    wallets: dict[str, models.Wallet]
    accounts: list[WalletAccount]
    groups: dict[str, list[Classified]]
    results: list[Result]
    prices: dict[tuple[Moment, int], Price | None]
    reserves: Json
    corrected: dict[models.Mismatch, int]


def wallets_by(ledger: models.Ledger, round_: int) -> QuerySet[models.Wallet]:
    return models.Wallet.objects.filter(entry__season=ledger.season, opening_round__lte=round_)


@transaction.atomic
def store(ledger: models.Ledger, lease: Lease, update: StretchUpdate, now: datetime) -> None:
    season, to = ledger.season, update.to
    lease.write(
        Q(round=ledger.round),
        round=to.round,
        ts=to.ts,
        reserves=update.reserves,
        advanced_at=now,
        problem="",
        finished=to.ts >= season.closes.timestamp(),
    )
    if wallets_by(ledger, to.round).count() != len(update.wallets):
        raise Outdated
    entries = {address: wallet.entry for address, wallet in update.wallets.items()}
    models.TransactionGroup.objects.bulk_create(_groups(update), batch_size=500)
    models.Trade.objects.bulk_create(_trades(update.results, entries), batch_size=500)
    models.Flow.objects.bulk_create(_flows(update.results, entries), batch_size=500)
    models.Valuation.objects.bulk_create(_valuations(update.results, entries), batch_size=2000)
    _store_holdings(update)
    effects = (group.effect for groups in update.groups.values() for group in groups)
    settle(season, {effect.group: effect.round for effect in effects if effect.kind == PEER})
    store_prices(season, update.prices, now)
    for mismatch, ts in update.corrected.items():
        models.Mismatch.objects.filter(pk=mismatch.pk).update(corrected_ts=ts, closed_at=now)


def _groups(update: StretchUpdate) -> Iterator[models.TransactionGroup]:
    for address, groups in update.groups.items():
        for effect, members, pact_pools in groups:
            yield models.TransactionGroup(
                wallet=update.wallets[address],
                key=effect.group,
                round=effect.round,
                ts=effect.ts,
                kind=effect.kind,
                transactions=json.dumps([each.raw for each in members], separators=(",", ":")),
                pact_pools=pact_pools,
            )


def _trades(results: list[Result], entries: dict[str, Entry]) -> Iterator[models.Trade]:
    records = list(Disqualification.objects.filter(entry__in=entries.values()))
    # Both sides of a peer trade report it. Store it from the side with the lower address.
    for result in results:
        if not isinstance(result, Traded) or "" < result.counterparty < result.address:
            continue
        entry, other = entries[result.address], entries.get(result.counterparty)
        row = models.Trade(
            season_id=entry.season_id,
            source_key=result.key,
            kind=result.kind,
            ts=result.ts,
            entry=entry,
            counterparty=other,
            gave=result.gave,
            got=result.got,
            gave_value=result.gave_value,
            got_value=result.got_value,
        )
        at = datetime.fromtimestamp(result.ts, UTC)
        # A disqualified wallet can still trade, but those trades must not give others wins.
        disqualified = {record.entry_id for record in records if _was_in_force(record, at)}
        if other and disqualified & {entry.pk, other.pk}:
            row.voided_at, row.void_reason = at, "One of the two bots was disqualified at the time."
        yield row


def _was_in_force(record: Disqualification, at: datetime) -> bool:
    return record.created_at <= at and not (record.reinstated_at and record.reinstated_at <= at)


def _flows(results: list[Result], entries: dict[str, Entry]) -> Iterator[models.Flow]:
    for result in results:
        if isinstance(result, Flowed):
            fields = asdict(result)
            entry, key = entries[fields.pop("address")], fields.pop("key")
            yield models.Flow(season_id=entry.season_id, entry=entry, source_key=key, **fields)


def _valuations(results: list[Result], entries: dict[str, Entry]) -> Iterator[models.Valuation]:
    for result in results:
        if isinstance(result, Valued):
            yield models.Valuation(entry=entries[result.address], ts=result.ts, value=result.value)


def _store_holdings(update: StretchUpdate) -> None:
    wanted = {
        (update.wallets[account.address].pk, asset): (str(amount), account.values.get(asset))
        for account in update.accounts
        for asset, amount in account.holdings.items()
    }
    gone = []
    for row in models.Holding.objects.filter(wallet__in=update.wallets.values()):
        key = row.wallet_id, row.asset_id
        if key not in wanted:
            gone.append(row.pk)
        elif wanted[key] == (row.amount, row.value):
            del wanted[key]
    models.Holding.objects.filter(pk__in=gone).delete()
    models.Holding.objects.bulk_create(
        (
            models.Holding(wallet_id=wallet, asset_id=asset, amount=amount, value=value)
            for (wallet, asset), (amount, value) in wanted.items()
        ),
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["wallet", "asset_id"],
        update_fields=["amount", "value"],
    )
