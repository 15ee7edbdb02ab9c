"""Where an entry's prize is sent."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from ratings.appeals.models import PayoutAddress
from ratings.appeals.prizes.polygon import parse_address
from submissions.entries import is_member
from submissions.models import Entry
from submissions.notices import notify_team
from zorlek.errors import Refused


def address_of(entry: Entry) -> PayoutAddress | None:
    return entry.payout_addresses.first()


@transaction.atomic
def set_address(entry: Entry, user: User, text: str, now: datetime) -> PayoutAddress:
    """The caller has just had `user` sign in again. The whole team is told."""
    entry.season.take_turn()
    if not is_member(entry, user):
        raise Refused("Only the entry's own team may set its payout address.")
    if not entry.season.prize_pool:
        raise Refused(f"{entry.season} has no cash prizes.")
    if entry.payouts.exclude(tx_hash="").exists():
        raise Refused("The prize has been paid, so the address can no longer change.")
    address, old = parse_address(text), address_of(entry)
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
