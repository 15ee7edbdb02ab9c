"""Payout addresses, and releasing and recording payouts.

A maintainer pays from a Safe wallet. The server only checks the receipts.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from ratings.appeals import closing
from ratings.appeals.models import Closing, Payout, PayoutAddress
from ratings.appeals.prizes import split
from ratings.appeals.prizes.polygon import Node, Transfer, parse_address, parse_hash
from seasons.models import Season
from submissions.conduct import require_maintainer
from submissions.entries import is_member
from submissions.models import Disqualification, Entry
from submissions.notices import notify_team
from zorlek.lib import spreadsheet
from zorlek.lib.errors import Refused

DUE_AFTER = timedelta(days=14)
# Native USDC and the bridged USDC.e, which wallets show beside a balance.
TOKEN_CONTRACTS = (
    "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359",
    "0x2791bca1f2de4661ed88a30c99a7a9449aa84174",
)
SAFE_COLUMNS = ("token_type", "token_address", "receiver", "amount", "id")


def listed(season: Season) -> QuerySet[Payout]:
    """Each has `is_out` if its bot is disqualified, and `is_withheld` if it is unpaid as well."""
    out = Disqualification.objects.in_force().filter(entry=OuterRef("entry"))
    withheld = Q(Exists(out), tx_hash="")
    current = season.payouts.filter(superseded=False).select_related("entry__bot")
    return current.annotate(is_out=Exists(out), is_withheld=withheld)


def owed(season: Season) -> QuerySet[Payout]:
    return listed(season).filter(Q(is_withheld=False), tx_hash="")


@transaction.atomic
def release(season: Season, by: User, now: datetime) -> None:
    """Tell the winners, and allow money to be sent."""
    season.lock_row()
    require_maintainer(by, season)
    closing.review(season, now)
    _require_clear(season, now)
    if not Closing.objects.filter(season=season, released_at=None).update(released_at=now):
        return
    for balance in split.balances(season).values():
        split.tell_winner(balance, now)


def sheet(season: Season, by: User, now: datetime) -> Iterator[str]:
    """What is still owed to those with an address, as Safe's CSV Airdrop app reads it."""
    _require_released(season, by, now)
    _require_clear(season, now)  # a ruling since the release may have a new winner to audit
    rows = [
        ("erc20", settings.POLYGON_USDC, address.address, payout.usdc, None)
        for payout in owed(season)
        if (address := address_of(payout.entry))
    ]
    return spreadsheet.lines(SAFE_COLUMNS, rows)


def record(season: Season, text: str, by: User, now: datetime) -> list[Payout]:
    """Count all the USDC that this transaction's receipt shows going to winners."""
    _require_released(season, by, now)
    tx_hash = parse_hash(text)
    if not settings.POLYGON_RPC_URL:
        raise Refused("Set ZORLEK_POLYGON_RPC_URL, so that the receipt can be checked.")
    node = Node(settings.POLYGON_RPC_URL, settings.POLYGON_CHAIN_ID, settings.POLYGON_USDC)
    transfers = node.transfers(tx_hash)
    if any(transfer.ts < season.closes.timestamp() for transfer in transfers):
        raise Refused("That transaction is older than the season's close.")
    return _settle(season, tx_hash, transfers, by, now)


@transaction.atomic
def _settle(
    season: Season, tx_hash: str, transfers: list[Transfer], by: User, now: datetime
) -> list[Payout]:
    season.lock_row()
    used = set(Payout.objects.filter(tx_hash=tx_hash).values_list("log_index", flat=True))
    fresh = [each for each in transfers if each.amount and each.log_index not in used]
    before = split.balances(season)
    # A sheet from before a revision may have been paid, and that must be on the record too.
    unpaid = Payout.objects.filter(tx_hash="", season__closing__released_at__isnull=False)
    unpaid = unpaid.order_by("superseded", "rank", "pk")
    exact = _take_exact(fresh, unpaid.filter(season=season))
    _take_exact(fresh, unpaid.exclude(season=season))  # one transaction may pay several seasons
    winners = list(season.payouts.order_by("tx_hash", "superseded", "rank"))
    inexact = [
        (Payout(season=season, entry=row.entry, rank=row.rank, amount=each.amount), each)
        for each in fresh
        if (row := next((row for row in winners if each.receiver in _receivers(row)), None))
    ]
    paid = [_mark_paid(payout, tx_hash, each, by, now) for payout, each in exact + inexact]
    if not paid and used:
        raise Refused("That transaction is recorded already.")
    if not paid:
        raise Refused(
            f"That transaction pays no prize of {season}: none of its transfers is of the right "
            "USDC to a winner's address."
        )
    split.reassign(season, before, now)
    return paid


def _take_exact(
    transfers: list[Transfer], unpaid: QuerySet[Payout]
) -> list[tuple[Payout, Transfer]]:
    """Remove from `transfers` those that pay one of these payouts exactly, and pair them up."""
    pairs = []
    for payout in unpaid.filter(amount__in=[transfer.amount for transfer in transfers]):
        receivers = _receivers(payout)
        for transfer in transfers:
            if transfer.receiver in receivers and transfer.amount == payout.amount:
                transfers.remove(transfer)
                pairs.append((payout, transfer))
                break
    return pairs


def _receivers(payout: Payout) -> set[str]:
    """Every address that a sheet can have shown, since a team may change it while we pay."""
    released_at = Closing.objects.get(season=payout.season_id).released_at
    history = payout.entry.payout_addresses
    shown = [*history.filter(set_at__gt=released_at), *history.filter(set_at__lte=released_at)[:1]]
    return {row.address for row in shown}


def _mark_paid(payout: Payout, tx_hash: str, transfer: Transfer, by: User, now: datetime) -> Payout:
    payout.tx_hash, payout.log_index = tx_hash, transfer.log_index
    payout.paid_to, payout.recorded_at, payout.recorded_by = transfer.receiver, now, by
    payout.superseded = False
    payout.save()
    body = f"{payout.usdc:,f} USDC went to {transfer.receiver} in Polygon transaction {tx_hash}."
    notify_team(payout.entry, f"paid:{payout.pk}", f"{payout.entry.bot} has been paid", body, now)
    return payout


def _require_clear(season: Season, now: datetime) -> None:
    if holds := closing.holds(season, now):
        raise Refused(" ".join(["Payouts are on hold.", *holds]))


def _require_released(season: Season, by: User, now: datetime) -> None:
    require_maintainer(by, season)
    if not Closing.objects.filter(season=season, released_at__isnull=False).exists():
        _require_clear(season, now)
        raise Refused("Release the payouts first.")


def address_of(entry: Entry) -> PayoutAddress | None:
    return entry.payout_addresses.first()


@transaction.atomic
def set_address(entry: Entry, user: User, text: str, now: datetime) -> PayoutAddress:
    """Set where an entry is paid, and tell its team. The caller must re-authenticate `user`."""
    entry.season.lock_row()
    if not is_member(entry, user):
        raise Refused("Only the entry's own team may set its payout address.")
    if not entry.season.prize_pool:
        raise Refused(f"{entry.season} has no cash prizes.")
    if entry.payouts.exclude(tx_hash="").exists() and not owed(entry.season).filter(entry=entry):
        raise Refused("The prize has been paid, so the address can no longer change.")
    address, old = parse_address(text), address_of(entry)
    if address.lower() in (settings.POLYGON_USDC.lower(), *TOKEN_CONTRACTS):
        raise Refused(
            "That is the address of USDC's own contract, where a prize would be lost. "
            "Give your wallet's address."
        )
    if old and old.address == address:
        return old
    new = PayoutAddress.objects.create(entry=entry, address=address, set_by=user, set_at=now)
    body = (
        f"{user} set the Polygon address for {entry} to {address}"
        f"{f', in place of {old}' if old else ''}. "
        "If your team did not agree to this, change it back and tell a maintainer at once."
    )
    notify_team(entry, f"payout-address:{new.pk}", f"New payout address for {entry.bot}", body, now)
    return new
