"""Posting, countering, accepting, withdrawing and settling an offer."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from arena.algorand.clients.service import MAX_FEE
from arena.algorand.offers.listing import amounts, open_to
from arena.algorand.swaps import Amount, Deal, check_group, group_id
from arena.models import ChainOffer
from seasons.models import Phase, Season
from submissions.models import Entry
from zorlek.lib.errors import InputError, Refused
from zorlek.lib.text import printable

MAX_OPEN_OFFERS = 10
MAX_PER_MINUTE = 20  # offers that a bot may post, and offers that it may accept
KEPT = timedelta(days=1)  # after an offer that nobody accepted has expired

Status = ChainOffer.Status
WAITING = (Status.OPEN, Status.ACCEPTED)


class TooMany(Refused):
    """The bot is over a rate limit, and may try again later."""


@transaction.atomic
def post(
    maker: Entry,
    give: Amount,
    want: Amount,
    ttl: int,
    now: datetime,
    *,
    to: Entry | None = None,
    message: str = "",
    counters: ChainOffer | None = None,
) -> ChainOffer:
    if give.asset == want.asset:
        raise InputError("An offer gives one asset and wants another.")
    if to == maker:
        raise InputError("A bot cannot make an offer to itself.")
    _lock_eligible_entry(maker, now)
    if to and (to.withdrawn_at or to.is_disqualified()):
        raise Refused(f"{to.bot} is out of the season.")
    _check_rate_limit(maker.offers.filter(created_at__gt=now - timedelta(minutes=1)), "post")
    if maker.offers.filter(status=Status.OPEN, expires_at__gt=now).count() >= MAX_OPEN_OFFERS:
        raise TooMany(
            f"A bot may have {MAX_OPEN_OFFERS} offers open. Withdraw one, or let it expire."
        )
    maker.offers.filter(taker=None, expires_at__lt=now - KEPT).delete()
    return ChainOffer.objects.create(
        season=maker.season,
        maker=maker,
        to=to,
        counters=counters,
        give_asset=give.asset,
        give_amount=str(give.amount),
        want_asset=want.asset,
        want_amount=str(want.amount),
        message=" ".join(printable(message).split()),
        created_at=now,
        expires_at=min(now + timedelta(seconds=ttl), maker.season.closes),
    )


@transaction.atomic
def counter(
    offer: ChainOffer, by: Entry, give: Amount, want: Amount, ttl: int, message: str, now: datetime
) -> ChainOffer:
    """It ends an offer made to this bot alone. One made to all stays open to the others."""
    answer = post(by, give, want, ttl, now, to=offer.maker, message=message, counters=offer)
    if not _while_open(offer, by, now).update(status=Status.COUNTERED if offer.to else Status.OPEN):
        raise _gone(offer, now)
    return answer


@transaction.atomic
def accept(offer: ChainOffer, taker: Entry, group: Sequence[str], now: datetime) -> None:
    """Hold the half-signed group for the maker. Of rival takers, the first wins."""
    _lock_eligible_entry(taker, now)
    _check_rate_limit(taker.taken.filter(accepted_at__gt=now - timedelta(minutes=1)), "accept")
    if offer.maker == taker:
        raise Refused("A bot cannot accept its own offer.")
    deal = Deal(offer.pk, offer.maker.address, taker.address, *amounts(offer))
    transfer = check_group(deal, group, offer.season.rules.network, MAX_FEE)
    signed = {"taker": taker, "group": list(group), "group_id": group_id(transfer)}
    # A request that is sent again, after its answer was lost, changes nothing.
    if ChainOffer.objects.filter(pk=offer.pk, taker=taker, group_id=signed["group_id"]).exists():
        return
    if not _while_open(offer, taker, now).update(status=Status.ACCEPTED, accepted_at=now, **signed):
        raise _gone(offer, now)


def withdraw(offer: ChainOffer, by: Entry) -> None:
    """The maker may also decline an acceptance, since nothing binds it until it signs."""
    if offer.maker != by:
        raise Refused("Only its maker can withdraw an offer.")
    ChainOffer.objects.filter(pk=offer.pk, status__in=WAITING).update(status=Status.WITHDRAWN)


def settle(season: Season, rounds: Mapping[str, int]) -> None:
    """Mark the offers whose groups the ledger has seen, even ones withdrawn meanwhile."""
    ids = list(rounds)
    for start in range(0, len(ids), 500):
        for offer in season.offers.filter(group_id__in=ids[start : start + 500]):
            offer.status, offer.settled_round = Status.SETTLED, rounds[offer.group_id]
            offer.save(update_fields=["status", "settled_round"])


def _lock_eligible_entry(entry: Entry, now: datetime) -> None:
    """Lock the entry, so that requests sent together cannot pass a limit together."""
    season = entry.season
    if not season.traits.on_chain:
        raise Refused(f"{season} is not a chain season. Uploaded bots deal at the desk.")
    if season.phase(now) != Phase.LIVE:
        raise Refused(f"{season} is not live, so it takes no offers.")
    Entry.objects.select_for_update(no_key=True).values_list("pk").get(pk=entry.pk)
    if entry.is_disqualified():
        raise Refused(f"{entry.bot} is disqualified.")


def _check_rate_limit(in_the_last_minute: QuerySet[ChainOffer], verb: str) -> None:
    if in_the_last_minute.count() >= MAX_PER_MINUTE:
        raise TooMany(f"A bot may {verb} {MAX_PER_MINUTE} offers a minute. Try again shortly.")


def _while_open(offer: ChainOffer, to: Entry, now: datetime) -> QuerySet[ChainOffer]:
    # After waiting for a row lock, PostgreSQL rechecks only the outer filter, so it has the status.
    still = open_to(offer.season, to, now).filter(pk=offer.pk).values("pk")
    return ChainOffer.objects.filter(pk__in=still, status=Status.OPEN)


def _gone(offer: ChainOffer, now: datetime) -> Refused:
    offer.refresh_from_db(fields=["status"])
    status = offer.status_at(now)
    why = "is not open to this bot" if status == Status.OPEN else f"is already {status}"
    return Refused(f"{offer} {why}.")
