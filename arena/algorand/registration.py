"""Entering a chain season by proving an address. No key ever reaches the server."""

import base64
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from algosdk import util
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from arena.algorand.clients.budget import indexer_for
from arena.algorand.clients.indexer import Account, Block
from arena.algorand.pricing.catalog import Catalog
from arena.algorand.transactions import NO_FALCON, amounts_as_text, read_address
from arena.models import Challenge, Holding, Ledger, Wallet
from seasons.models import Season
from submissions.entries import check_may_join, enter
from submissions.models import Entry
from zorlek.lib.errors import InputError, PlatformError, Refused

LIFETIME = timedelta(minutes=15)
CHALLENGES_AN_HOUR = 10
MAX_ASSETS = 200  # each one costs look-ups, from a quota that all entries share
NAMED_AT_ONCE = 10  # assets looked up while the builder waits; the ledger does the rest


def challenge(season: Season, user: User, address: str, now: datetime) -> Challenge:
    address = read_address(address)
    _check_open(season, user, address, now)
    recent = Challenge.objects.filter(user=user, created_at__gt=now - timedelta(hours=1))
    if recent.count() >= CHALLENGES_AN_HOUR:
        raise Refused(f"You can ask for {CHALLENGES_AN_HOUR} challenges an hour. Try again later.")
    Challenge.objects.filter(used_at=None, expires_at__lt=now - timedelta(days=1)).delete()
    nonce, expires = secrets.token_hex(16), now + LIFETIME
    # One line with no quotes, so that it survives a terminal and a Python string unchanged.
    message = (
        f"Enter {address} on Algorand {season.rules.network} in the season {season.slug}"
        f" at {settings.SITE_URL} for account {user.pk}."
        f" Nonce {nonce}. Expires {expires:%Y-%m-%dT%H:%M:%SZ}."
    )
    return Challenge.objects.create(
        nonce=nonce,
        user=user,
        season=season,
        address=address,
        message=message,
        created_at=now,
        expires_at=expires,
    )


def register(
    season: Season,
    user: User,
    nonce: str,
    signature: str,
    name: str,
    now: datetime,
    *,
    attested: bool,
) -> Entry:
    """Check the signature against the account's signer on chain, and snapshot its holdings."""
    signature = _clean_signature(signature)
    unused = Challenge.objects.filter(season=season, user=user, nonce=nonce, used_at=None)
    asked = unused.first()
    if asked is None or not asked.is_usable(now):
        raise Refused("That challenge is used up, has expired or is not yours. Ask for a new one.")
    _check_open(season, user, asked.address, now)
    network = season.rules.network
    with indexer_for(network, now, tries=2, timeout=5) as indexer:
        account = indexer.account(asked.address)
        block = indexer.block(account.round, network)
    unused.update(tries=F("tries") + 1)
    if not util.verify_bytes(asked.message.encode(), signature, account.signer):
        rekeyed = f" The account is rekeyed, so {account.signer} must sign."
        hint = rekeyed if account.signer != asked.address else f" {NO_FALCON}"
        raise Refused(f"That is not this address's signature of this challenge.{hint}")
    if len(account.holdings) > MAX_ASSETS:
        raise Refused(f"An account may enter with at most {MAX_ASSETS} assets. Use a fresh one.")
    with transaction.atomic():
        if not unused.update(used_at=now):
            raise Refused("That challenge has just been used.")
        entry = enter(season, user, name, now, attested=attested, address=asked.address)
        _open_wallet(entry, asked, signature, account, block, now)
    with suppress(PlatformError), indexer_for(network, now, tries=1, timeout=2) as indexer:
        Catalog(indexer, network, now).look_up(account.holdings, NAMED_AT_ONCE)
    return entry


def _clean_signature(signature: str) -> str:
    try:
        raw = base64.b64decode("".join(signature.split()), validate=True)
    except ValueError:
        raw = b""
    if len(raw) != 64:
        raise InputError("A signature is the 88 characters of base64 that sign_bytes returns.")
    return base64.b64encode(raw).decode()


def _check_open(season: Season, user: User, address: str, now: datetime) -> None:
    if not season.traits.on_chain:
        raise Refused(f"{season} is not a chain season: its bots are uploaded.")
    check_may_join(season, user, now, attested=True)
    if season.entries.filter(address=address).exists():
        raise Refused(f"That address is already entered in {season}.")


def _open_wallet(
    entry: Entry, asked: Challenge, signature: str, account: Account, block: Block, now: datetime
) -> None:
    ledgers = Ledger.objects.select_for_update()
    ledger, _ = ledgers.get_or_create(season=entry.season, defaults=block._asdict())
    if ledger.finished or block.ts >= entry.season.closes.timestamp():
        raise Refused(f"{entry.season} has just closed.")
    if ledger.round > block.round:
        # Otherwise the rounds in between would never be read for this wallet.
        raise PlatformError("The indexer was a moment behind. Send the same signature again.")
    wallet = Wallet.objects.create(
        entry=entry,
        opening_round=block.round,
        opening_ts=block.ts,
        opening_holdings=amounts_as_text(account.holdings),
        challenge=asked,
        signer=account.signer,
        signature=signature,
        reconciled_at=now,
    )
    Holding.objects.bulk_create(
        Holding(wallet=wallet, asset_id=asset, amount=str(amount))
        for asset, amount in account.holdings.items()
    )
