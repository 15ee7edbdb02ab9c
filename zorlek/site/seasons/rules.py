"""The rulebook and the methodology, from the settings and constants that the engine reads."""

from datetime import datetime
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_by_link
from arena.feeds.venue import ROLLING_STEP
from arena.models import Tape
from ratings.scoring import composite, edge, glicko2
from ratings.scoring.divisions import DIVISIONS
from seasons.models import Market, Season, Stage
from seasons.rules import RULE_PRESETS, Rules, spell
from submissions.checks import archive, requirements
from zorlek.lib.text import printable
from zorlek.site.markets.listing import MarketState, listing_of

MAX_LISTED = 50  # markets


@require_safe
def rulebook(request: HttpRequest) -> HttpResponse:
    slug = request.GET.get("season", "")
    # An unlisted season's rules open for whoever has its address.
    named = Season.objects.filter(Q(unlisted=False) | Q(slug=printable(slug)))
    seasons = list(named.only("slug", "name", "settings"))
    season = next((season for season in seasons if season.slug == slug), None)
    preset = slug.removeprefix("preset:")
    unsaved = Rules.preset(preset) if preset in RULE_PRESETS else Rules()
    context = {
        "season": season,
        "seasons": seasons,
        "presets": list(RULE_PRESETS),
        **_figures(season.rules if season else unsaved),
    }
    return render(request, "seasons/rulebook.html", context)


@require_safe
def methodology(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_by_link(slug), timezone.now()
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    # The names of past markets would tell a builder how they ended.
    hidden = season.hides_tape(now)
    context = {
        "season": season,
        "settings": [row for row in _settings(season.rules) if row["name"] in season.rule_names],
        "frozen": season.is_frozen(now),
        "seed": str(season.seed) if season.seed_is_public(now) else "",
        "tape": tape,
        "step": 1 if hidden else _step(season, tape),
        "downloadable": tape and tape.file and not hidden,
        "universe_hidden": hidden,
        "markets": [] if hidden or season.series else _universe(season, now),
        "max_listed": MAX_LISTED,
        **_figures(season.rules),
    }
    return render(request, "seasons/methodology.html", context)


def _step(season: Season, tape: Tape | None) -> int:
    """The tape's step. A forward season's is known before it has a tape."""
    if tape:
        return tape.step
    return ROLLING_STEP if season.series and season.forward else 1


def _universe(season: Season, now: datetime) -> list[tuple[Market, MarketState | None]]:
    """Each market with its latest state, if its tape is the one that the season's pages show.

    It stops at one past MAX_LISTED, where the page links to the markets instead.
    """
    live = list(season.markets.filter(stage=Stage.LIVE)[: MAX_LISTED + 1])
    markets = live or list(season.markets.filter(stage=Stage.SHAKEDOWN))
    listing = listing_of(season, now) if 0 < len(markets) <= MAX_LISTED else None
    shown = listing.states(m for m in markets if m.stage == listing.tape.stage) if listing else []
    states = {state.market: state for state in shown}
    return [(market, states.get(market)) for market in markets]


def _settings(rules: Rules) -> list[dict[str, Any]]:
    """Each with its value, and the one that it has in the nearest preset."""
    values, usual = rules.to_json(), Rules.preset(rules.nearest_preset()[0]).to_json()
    return [
        {
            "name": name,
            "meaning": setting.meaning,
            "value": spell(values[name]),
            "default": spell(usual[name]),
        }
        for name, setting in Rules.settings().items()
    ]


def _figures(rules: Rules) -> dict[str, Any]:
    return {
        "rules": rules,
        "preset": rules.nearest_preset()[0],
        "taker_percent": f"{(rules.taker_fee * 100).normalize():f}%",
        "maker_percent": f"{(rules.maker_fee * 100).normalize():f}%",
        "archive": archive,
        "allowed": list(requirements.ALLOWED),
        "composite": composite,
        "flat_day": 1 / composite.FLAT_DAY,
        "edge": edge,
        "glicko": glicko2,
        "divisions": DIVISIONS,
    }
