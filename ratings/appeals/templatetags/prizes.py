from itertools import groupby
from typing import Any

from django import template
from django.contrib.humanize.templatetags.humanize import ordinal

from ratings.appeals.prizes.split import BASIS_POINTS, places
from seasons.models import Season
from seasons.rules import ONE, micros
from zorlek.lib.figures import money

register = template.Library()


@register.filter
def exact_money(amount: int) -> str:
    return money(amount, 6 if amount % (ONE // 100) else 2)


@register.inclusion_tag("appeals/parts/prize_summary.html")
def prize_summary(season: Season, linked: bool = True) -> dict[str, Any]:
    """The pool, its sponsor and its split, with a run of equal places on one line."""
    pool = micros(season.prize_pool)
    prizes = enumerate(zip(season.prize_split, places(pool, season.prize_split), strict=True), 1)
    split = []
    for points, run in groupby(prizes, lambda prize: prize[1][0]):
        same = list(run)
        (first, _), (last, (_, amount)) = same[0], same[-1]
        name = ordinal(first) if first == last else f"{ordinal(first)} to {ordinal(last)}, each"
        split.append({"places": name, "share": points / BASIS_POINTS, "amount": amount})
    return {"season": season, "pool": pool, "split": split, "linked": linked}
