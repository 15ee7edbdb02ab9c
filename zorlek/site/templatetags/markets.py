from django import template
from django.utils import timezone

from seasons.models import Market, Season
from zorlek.site.markets.listing import MarketState, listing_of

register = template.Library()


@register.simple_tag
def with_states(season: Season, markets: list[Market]) -> list[tuple[Market, MarketState | None]]:
    """Each market with its latest state, if its tape is the one that the season's pages show."""
    listing = listing_of(season, timezone.now())
    shown = listing.states(m for m in markets if m.stage == listing.tape.stage) if listing else []
    states = {state.market: state for state in shown}
    return [(market, states.get(market)) for market in markets]
