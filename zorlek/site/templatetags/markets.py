from django import template
from django.utils import timezone

from seasons.models import Market, Season
from zorlek.site.markets.prices import MarketState
from zorlek.site.markets.views import overview

register = template.Library()


@register.simple_tag
def with_states(season: Season, markets: list[Market]) -> list[tuple[Market, MarketState | None]]:
    """Each market with its latest state, where its tape is the one on show."""
    states = {state.market: state for state in overview(season, timezone.now()).get("markets", [])}
    return [(market, states.get(market)) for market in markets]
