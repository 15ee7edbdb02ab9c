from django import template

from zorlek.lib import figures

register = template.Library()

register.filter(figures.money)
register.filter(figures.signed_money)
register.filter(figures.price)
register.filter(figures.percent)
register.filter(figures.signed_percent)
register.filter(figures.number)
register.filter(figures.signed)
register.filter(figures.tone)


@register.filter
def short_hash(digest: str | None) -> str:
    return digest[:12] if digest else figures.MISSING
