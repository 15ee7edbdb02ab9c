"""Which offers a bot or a visitor sees, and what each is worth at the mid."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from django.db.models import Q, QuerySet

from arena import models
from arena.algorand.pricing.prices import NATIVE, Asset
from arena.algorand.swaps import Amount
from arena.algorand.transactions import ALGO
from arena.models import ChainOffer
from seasons.models import Season
from submissions.models import Disqualification, Entry


def open_to(season: Season, entry: Entry | None, now: datetime) -> QuerySet[ChainOffer]:
    """Other bots' offers that this one may accept or, with no entry, those made to all."""
    out = Disqualification.objects.in_force().values("entry")
    live = _of(season).filter(status=ChainOffer.Status.OPEN, expires_at__gt=now)
    live = live.filter(maker__withdrawn_at=None).exclude(maker__in=out)
    if entry is None:
        return live.filter(to=None)
    return live.filter(Q(to=None) | Q(to=entry)).exclude(maker=entry)


def own(entry: Entry) -> QuerySet[ChainOffer]:
    """Those that the bot made or took."""
    return _of(entry.season).filter(Q(maker=entry) | Q(taker=entry))


def visible_to(entry: Entry) -> QuerySet[ChainOffer]:
    return _of(entry.season).filter(Q(to=None) | Q(to=entry) | Q(maker=entry))


def amounts(offer: ChainOffer) -> tuple[Amount, Amount]:
    """What the maker gives, and what it wants."""
    give = Amount(offer.give_asset, int(offer.give_amount))
    return give, Amount(offer.want_asset, int(offer.want_amount))


class LegValue(NamedTuple):
    text: str
    worth: Fraction | None  # in ALGO


class Mids:
    """The season's latest prices, for the assets of these offers."""

    def __init__(self, season: Season, offers: Iterable[ChainOffer]) -> None:
        ids = {leg.asset for offer in offers for leg in amounts(offer)}
        known = models.Asset.objects.filter(network=season.rules.network, asset_id__in=ids)
        self._assets = {row.asset_id: Asset(row.asset_id, row.unit, row.decimals) for row in known}
        priced = season.prices.filter(latest=True, asset_id__in=ids).exclude(mid="")
        self._mids = {row.asset_id: Fraction(row.mid) for row in priced}
        self._assets[ALGO], self._mids[ALGO] = NATIVE, Fraction(1)

    def value(self, leg: Amount) -> LegValue:
        asset, mid = self._assets.get(leg.asset), self._mids.get(leg.asset)
        if asset is None:
            return LegValue(f"{leg.amount:,} base units of #{leg.asset}", None)
        worth = mid * Fraction(leg.amount, 10**asset.decimals) if mid else None
        return LegValue(f"{asset.units(leg.amount)} {asset}", worth)


def _of(season: Season) -> QuerySet[ChainOffer]:
    return season.offers.select_related("maker__bot", "to__bot", "taker__bot").order_by("-pk")
