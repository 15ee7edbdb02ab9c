"""The pictures that Discord and other chats show for a link to a bot or a season."""

from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser
from django.core.cache import caches
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from arena.access import season_for
from ratings import standings
from ratings.models import Board, Standing
from ratings.views.preview_card import Card, draw
from ratings.views.profiles import visible_entries
from seasons.models import Season
from seasons.profile import site_profile
from submissions.models import WITHDRAWN, Bot, Entry
from zorlek.lib import figures

SECONDS = 300
LEADERS = 3


@require_safe
@cache_control(public=True, max_age=SECONDS)
def bot_preview(request: HttpRequest, slug: str) -> HttpResponse:
    bot = get_object_or_404(Bot, slug=slug)
    # The picture is cached for everyone, so it shows only what a stranger may see.
    entries = visible_entries(bot, AnonymousUser())
    wanted = request.GET.get("season")
    entry = next((each for each in entries if wanted in (None, each.season.slug)), None)
    if entry is None:
        raise Http404("This bot has no public entry.")
    return _png(f"entry:{entry.pk}:{slug}", lambda: _bot_card(entry))


@require_safe
@cache_control(public=True, max_age=SECONDS)
def season_preview(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(AnonymousUser(), slug)
    return _png(f"season:{season.pk}", lambda: _season_card(season))


def _png(key: str, card: Callable[[], Card]) -> HttpResponse:
    png = caches["local"].get_or_set(f"preview:{key}", lambda: draw(card()), SECONDS)
    return HttpResponse(png, content_type="image/png")


def _bot_card(entry: Entry) -> Card:
    rows = standings.of_entry(entry)
    stats = [(f"{row.get_board_display()} · {_place(row)}", _figure(row)) for row in rows.values()]
    title = entry.bot.name, entry.bot.slug
    return _card(entry.season, entry.season.name, title, stats, rows.get(Board.PNL))


def _season_card(season: Season) -> Card:
    board = Board.RATING if season.traits.has_matches else Board.COMPOSITE
    revision = standings.latest(season)
    rows = list(standings.ranked(revision, board)[:LEADERS]) if revision else []
    stats = [(f"{row.rank}. {row.entry.bot}", _figure(row)) for row in rows]
    stats = stats or [("Entries", figures.number(season.entries.public().count()))]
    leader = standings.of_entry(rows[0].entry).get(Board.PNL) if rows else None
    return _card(season, season.kind, (season.name, season.slug), stats, leader)


def _card(
    season: Season,
    eyebrow: str,
    title: tuple[str, str],
    stats: list[tuple[str, str]],
    pnl: Standing | None,
) -> Card:
    history = pnl.detail["history"] if pnl else []
    eyebrow += " · Simulated data" if season.simulated else ""
    return Card(site_profile().name, eyebrow, *title, stats, history)


def _place(row: Standing) -> str:
    return (
        f"rank {row.rank}" if row.rank else "withdrawn" if row.reason == WITHDRAWN else row.status
    )


def _figure(row: Standing) -> str:
    if row.board == Board.PNL:
        return figures.signed_money(row.pnl)
    return figures.number(row.score, 2) if row.rating is None else str(int(row.rating))
