"""Filters that a backtest's report uses too, so they need no models or settings."""

from django import template

from zorlek.lib import figures

register = template.Library()

REJECTIONS = {
    "invalid_order": "A field was wrong. A limit is in dollars, as in 0.55, and a size is whole.",
    "unknown_market": "The tape had no market of that id yet.",
    "market_closed": "The market had resolved.",
    "rate_limited": "The day's limit on fills, or the budget for replies, was reached.",
    "would_cross": "A post-only order would have filled at once.",
    "insufficient_shares": "A sell was larger than the free holding. To bet against, buy NO.",
    "position_limit": "The buy would have taken the holding past the season's limit.",
    "no_liquidity": "Nothing could fill, and the order could not rest.",
    "too_many_orders": "Too many orders were open, or returned by one call.",
    "insufficient_cash": "The free cash did not cover the price, the fee and the reservation.",
}

register.filter(figures.money)
register.filter(figures.signed_money)
register.filter(figures.price)
register.filter(figures.percent)
register.filter(figures.signed_percent)
register.filter(figures.number)
register.filter(figures.signed)
register.filter(figures.days)
register.filter(figures.tone)


@register.filter
def short_hash(digest: str | None) -> str:
    return digest[:12] if digest else figures.MISSING


@register.filter
def rejection_meaning(code: str) -> str:
    return REJECTIONS.get(code, "")
