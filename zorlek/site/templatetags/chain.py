"""A chain bot's wallet, for its profile page, and a chain season's open offers."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import template
from django.utils import timezone

from arena import models
from arena.algorand.offers import listing
from arena.algorand.pricing.price_log import price_of
from arena.algorand.pricing.prices import NATIVE, PAR, Asset, Price
from arena.algorand.transactions import ALGO
from arena.models import AwardToken, Ledger, Trade, Wallet
from ratings.models import Award
from ratings.scoring import edge
from ratings.templatetags.ratings import significant
from seasons.models import Phase, Season
from seasons.rules import ONE
from submissions.models import Entry
from zorlek.lib.web import page_of

register = template.Library()

ROWS = 15


@register.inclusion_tag("chain/holdings.html", takes_context=True)
def chain_holdings(context: template.Context, entry: Entry) -> dict[str, Any]:
    wallet = Wallet.objects.filter(entry=entry).select_related("entry__season").first()
    if wallet is None:
        return {}
    request, lines = context["request"], _holding_lines(wallet)
    swaps = entry.trades.exclude(kind=Trade.Kind.PEER).order_by("-ts", "-pk")
    flows = entry.flows.order_by("-ts", "-pk")
    return {
        "request": request,
        "wallet": wallet,
        "ledger": Ledger.objects.filter(season=entry.season_id).first(),
        "valued": entry.valuations.exists(),
        "priced": [line for line in lines if line.price],
        "unpriced": [line for line in lines if not line.price],
        "swaps": page_of(request, swaps, ROWS, "swaps"),
        "flows": page_of(request, flows, ROWS, "flows"),
    }


@register.inclusion_tag("chain/offers.html")
def open_offers(season: Season) -> dict[str, Any]:
    """The offers that any bot may take, each with the edge that its taker would get."""
    now = timezone.now()
    if not season.traits.on_chain or season.phase(now) != Phase.LIVE:
        return {}
    offers = listing.open_to(season, None, now)
    newest = list(offers[:ROWS])
    mids, lines = listing.Mids(season, newest), []
    for offer in newest:
        give, want = map(mids.value, listing.amounts(offer))
        match = edge.judge(want.worth, give.worth)
        margin = float(match.edge) if match else None
        lines.append({"offer": offer, "give": give.text, "want": want.text, "edge": margin})
    return {"shown": True, "lines": lines, "count": offers.count()}


@register.inclusion_tag("chain/award_token.html")
def award_token(award: Award) -> dict[str, Any]:
    return {"tokens": AwardToken.objects.filter(award=award.pk).exclude(asset_id=None)}


@register.filter
def short_source(source: str) -> str:
    """A price's source, with any pool address shortened."""
    return re.sub(r"([A-Z2-7]{4})[A-Z2-7]{50}([A-Z2-7]{4})", r"\1…\2", source)


@dataclass(frozen=True)
class HoldingLine:
    asset: str
    amount: str
    price: Price | None = None
    value: int | None = None
    capped: bool = False

    @property
    def mid(self) -> str:
        return significant(self.price.mid) if self.price else ""


def _holding_lines(wallet: Wallet) -> list[HoldingLine]:
    """Most valuable first, and the unpriced last."""
    season, held = wallet.entry.season, wallet.holdings.values("asset_id")
    known = models.Asset.objects.filter(network=season.rules.network, asset_id__in=held)
    assets = {row.asset_id: Asset(row.asset_id, row.unit, row.decimals) for row in known}
    latest = season.prices.filter(latest=True, asset_id__in=held)
    prices = {row.asset_id: price_of(row) for row in latest}
    assets[ALGO], prices[ALGO] = NATIVE, PAR
    found = [
        _line(row, assets.get(row.asset_id), prices.get(row.asset_id))
        for row in wallet.holdings.order_by("asset_id")
    ]
    return sorted(found, key=lambda line: (line.value is None, -(line.value or 0)))


def _line(holding: models.Holding, asset: Asset | None, price: Price | None) -> HoldingLine:
    amount = int(holding.amount)
    if asset is None:  # it is looked up when it is first valued
        return HoldingLine(f"#{holding.asset_id}", f"{amount:,} base units")
    shown = f"{Decimal(asset.units(amount)):,f}"
    if price is None or holding.value is None:
        return HoldingLine(str(asset), shown)
    capped = price.worth(asset, amount) * ONE > price.depth
    return HoldingLine(str(asset), shown, price, holding.value, capped)
