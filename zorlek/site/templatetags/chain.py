import re
from typing import Any

from django import template
from django.core.paginator import Paginator

from arena.models import AwardToken, Ledger, Trade, Wallet
from ratings.models import Award
from submissions.models import Entry
from zorlek.site.chain import holdings

register = template.Library()

ROWS = 15


@register.inclusion_tag("chain/holdings.html", takes_context=True)
def chain_holdings(context: template.Context, entry: Entry) -> dict[str, Any]:
    wallet = Wallet.objects.filter(entry=entry).select_related("entry__season").first()
    if wallet is None:
        return {}
    request, lines = context["request"], holdings.lines(wallet)
    swaps = entry.trades.exclude(kind=Trade.Kind.PEER).order_by("-ts", "-pk")
    return {
        "request": request,
        "wallet": wallet,
        "ledger": Ledger.objects.filter(season=entry.season_id).first(),
        "valued": entry.valuations.exists(),
        "priced": [line for line in lines if line.price],
        "unpriced": [line for line in lines if not line.price],
        "swaps": Paginator(swaps, ROWS).get_page(request.GET.get("swaps")),
        "flows": Paginator(entry.flows.order_by("-ts", "-pk"), ROWS).get_page(
            request.GET.get("flows")
        ),
    }


@register.inclusion_tag("chain/award_token.html")
def award_token(award: Award) -> dict[str, Any]:
    return {"tokens": AwardToken.objects.filter(award=award.pk).exclude(asset_id=None)}


@register.filter
def short_source(source: str) -> str:
    """With a pool's address cut to its ends."""
    return re.sub(r"([A-Z2-7]{4})[A-Z2-7]{50}([A-Z2-7]{4})", r"\1…\2", source)
