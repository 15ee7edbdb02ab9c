"""A bot's public page: one season in full, its awards, and every season it has entered."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from arena.access import Viewer, public_tapes, runs_of, seasons_for
from arena.models import Tape
from ratings.awards import art, grants
from ratings.boards.records import Rivalry
from ratings.models import Award, Board, Revision, Slice, Standing
from ratings.views.matches import newest_first
from seasons.models import Stage
from seasons.rules import DAY, ONE, micros
from submissions.models import Bot, Entry
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in

MATCHES = 10


@require_safe
def profile(request: HttpRequest, slug: str) -> HttpResponse:
    bot = get_object_or_404(Bot.objects.select_related("owner"), slug=slug)
    entries = visible_entries(bot, request.user)
    if not entries and bot.owner_id != request.user.pk:
        raise Http404("This bot has no public entry.")
    boards: dict[int, dict[str, Standing]] = defaultdict(dict)
    current = Standing.objects.filter(entry__in=entries, revision__in=Revision.objects.current())
    for row in current:
        boards[row.entry_id][row.board if row.slice == Slice.SEASON else row.slice] = row

    held = [award for award in grants.of_bot(bot) if award.entry in entries]
    worn = grants.skin_award(bot, held)
    context = {
        "bot": bot,
        "awards": held,
        "worn": worn,
        "skin": art.engraving(worn) if worn else None,
        "seasons": [(entry, boards.get(entry.pk, {})) for entry in entries],
    }
    if entry := _shown_entry(request, entries, set(boards)):
        context |= _season(entry, boards.get(entry.pk, {}))
    return render(request, "ratings/profile.html", context)


def visible_entries(bot: Bot, user: Viewer) -> list[Entry]:
    """The latest first."""
    entries = bot.entries.current() if bot.owner_id == user.pk else bot.entries.public()
    seen = entries.filter(season__in=seasons_for(user)).select_related("season")
    return list(seen.order_by("-season__live_starts", "-pk"))


def _shown_entry(request: HttpRequest, entries: list[Entry], scored: set[int]) -> Entry | None:
    """The one that ?season= names, or else the newest that has a result."""
    if wanted := request.GET.get("season"):
        entries = [entry for entry in entries if entry.season.slug == wanted]
        if not entries:
            raise Http404("This bot did not enter that season.")
    return max(entries, key=lambda entry: entry.pk in scored, default=None)


def _season(entry: Entry, rows: dict[str, Standing]) -> dict[str, Any]:
    context = {
        "entry": entry,
        "season": entry.season,
        "rows": rows,
        "slices": [rows[period] for period in (Slice.DAY, Slice.WEEK, Slice.ALL) if period in rows],
        "team": entry.members.select_related("user"),
        "disqualifications": entry.disqualifications.all(),
    }
    season, now = entry.season, timezone.now()
    if Board.PNL in rows and season.traits.runs_bots:
        context["total_return"] = (rows[Board.PNL].pnl or 0) / micros(season.rules.starting_cash)
        context["run"] = runs_of(season, now).filter(pk=rows[Board.PNL].run_id or 0).first()
    if Board.PNL in rows:
        tape = public_tapes(season, now).filter(stage=Stage.LIVE).first()
        context["pnl_chart"] = _pnl_chart(rows[Board.PNL], tape)
    if Board.RATING in rows:
        context["rating_chart"] = _rating_chart(entry)
        context["matches"] = list(newest_first(entry.season, entry)[:MATCHES])
        context |= _head_to_head(rows[Board.RATING])
    return context


def _pnl_chart(row: Standing, tape: Tape | None) -> dict[str, Any] | None:
    history = row.detail["history"]
    if len(history) < 2:
        return None
    series = {"label": "PnL", "kind": "area", "values": [made / ONE for _, made in history]}
    chart = {"x": [ts for ts, _ in history], "series": [series], "format": "money", "height": 220}
    return chart | {"gaps": tape.outages if tape else []}


def _rating_chart(entry: Entry) -> dict[str, Any] | None:
    days = list(entry.rating_days.all())
    if len(days) < 2:
        return None

    def line(label: str, deviations: int, colour: str) -> dict[str, Any]:
        values = [round(day.rating + deviations * day.rd, 1) for day in days]
        return {"label": label, "values": values, "colour": colour}

    return {
        "x": [(day.day + 1) * DAY for day in days],
        "series": [line("Rating", 0, "2"), line("High", 2, "muted"), line("Low", -2, "muted")],
        "format": "number",
        "height": 220,
    }


def _head_to_head(row: Standing) -> dict[str, Any]:
    rivalries = [Rivalry(*rivalry) for rivalry in row.detail["rivalries"]]
    beaten = Rivalry(*row.detail["most_beaten"]) if row.detail["most_beaten"] else None
    named = [rivalry.opponent for rivalry in (*rivalries, beaten) if rivalry]
    bots = {e.pk: e.bot for e in Entry.objects.filter(pk__in=named).select_related("bot")}
    context: dict[str, Any] = {
        "rivalries": [(bots[r.opponent], r, r.matches / row.progress) for r in rivalries]
    }
    if beaten and row.wins:
        context["most_beaten"] = bots[beaten.opponent], beaten.wins, beaten.wins / row.wins
    return context


@require_safe
@cache_control(private=True, max_age=3_600)
def award_art(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(
        art.award_svg(_award(request, pk)), content_type="image/svg+xml; charset=utf-8"
    )


@require_POST
@login_required
def wear_skin(request: HttpRequest, pk: int) -> HttpResponse:
    award = _award(request, pk)
    try:
        grants.wear(award, signed_in(request))
    except Refused as refusal:
        raise PermissionDenied(str(refusal)) from refusal
    messages.success(request, f"{award.entry.bot} now wears the {award.get_kind_display()} skin.")
    return redirect(award.entry.bot)


def _award(request: HttpRequest, pk: int) -> Award:
    held = Award.objects.filter(revoked_at=None).select_related("entry__bot", "entry__season")
    return get_object_or_404(held, pk=pk, entry__season__in=seasons_for(request.user))
