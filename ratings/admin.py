"""Read-only admin pages for results. Changes go through actions, such as voiding a match."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from arena.models import Trade
from ratings import matches, standings
from ratings.models import Award, CarriedRating, Match, RatingDay, Revision, Standing
from ratings.scoring.edge import DRAW, LOSS, WIN
from seasons.models import Season
from submissions.conduct import require_impartial
from zorlek.lib import figures
from zorlek.lib.admin import ReadOnly
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in

RESULTS = {WIN: "Won", DRAW: "Drawn", LOSS: "Lost"}


@admin.register(Revision)
class RevisionAdmin(ReadOnly):
    list_display = ["season", "number", "computed_at", "rated_through", "locked_at", "reason"]
    list_filter = ["season"]
    list_select_related = ["season"]
    actions = ["refresh"]

    @admin.action(description="Refresh these standings now", permissions=["operate"])
    def refresh(self, request: HttpRequest, revisions: QuerySet[Revision]) -> None:
        for season in Season.objects.filter(revisions__in=revisions).distinct():
            if standings.refresh(season, timezone.now()).locked_at:
                messages.error(request, f"{season} is locked. Only an appeal revises it.")
            else:
                messages.success(request, f"{season} is up to date.")


@admin.register(Standing)
class StandingAdmin(ReadOnly):
    list_display = ["entry__bot", "revision", "board", "slice", "status", "rank", "shown"]
    list_filter = ["revision__season", "board", "slice", "status"]
    list_select_related = ["entry__bot", "revision__season"]
    search_fields = ["entry__bot__name"]
    ordering = ["-revision_id", "board", "slice", "position"]

    @admin.display(description="Figure")
    def shown(self, row: Standing) -> str:
        return figures.number(row.figure, 2) if row.pnl is None else figures.signed_money(row.pnl)


class VoidForm(forms.Form):
    reason = forms.CharField(widget=forms.Textarea, help_text="Shown on each match's public page.")


def _require_voidable(chosen: QuerySet[Match], by: User) -> None:
    for season in Season.objects.filter(pk__in=chosen.values("season")):
        require_impartial(by, season)
        if season.revisions.exclude(locked_at=None).exists():
            raise Refused("Those results are locked. Void matches through an appeal.")


@admin.register(Match)
class MatchAdmin(ReadOnly):
    list_display = ["__str__", "season", "bot", "result", "against", "edge", "trade__voided_at"]
    list_filter = ["season", ("trade__voided_at", admin.EmptyFieldListFilter)]
    list_select_related = ["season", "trade", "entry__bot", "opponent__bot"]
    search_fields = ["entry__bot__slug__iexact", "opponent__bot__slug__iexact"]
    search_help_text = "A bot's slug, or two for the matches between them."
    ordering = ["-pk"]
    show_full_result_count = False
    actions = ["void"]

    @admin.display(ordering="entry__bot__slug")
    def bot(self, match: Match) -> str:
        return match.entry.bot.name

    @admin.display(ordering="opponent__bot__slug")
    def against(self, match: Match) -> str:
        return match.opponent.bot.name

    @admin.display(ordering="score")
    def result(self, match: Match) -> str:
        return "Not rated" if match.score is None else RESULTS[match.score]

    @admin.action(description="Void these matches", permissions=["operate"])
    def void(self, request: HttpRequest, chosen: QuerySet[Match]) -> HttpResponse | None:
        try:
            _require_voidable(chosen, signed_in(request))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return None
        form = VoidForm(request.POST if "reason" in request.POST else None)
        if form.is_valid():
            trades = Trade.objects.filter(pk__in=chosen.values("pk"))
            count = matches.void(trades, form.cleaned_data["reason"], timezone.now())
            messages.success(request, f"Voided {count}. The ratings follow within a minute.")
            return None
        context: dict[str, Any] = {
            "title": "Void matches",
            "opts": self.opts,
            "form": form,
            "count": chosen.count(),
            "selected": request.POST.getlist("_selected_action"),
            "across": request.POST.get("select_across", "0"),
        }
        context |= self.admin_site.each_context(request)
        return TemplateResponse(request, "ratings/admin/void.html", context)


@admin.register(RatingDay)
class RatingDayAdmin(ReadOnly):
    list_display = ["entry", "date", "rating", "rd", "volatility", "change", "matches"]
    list_filter = ["season"]
    list_select_related = ["entry__bot", "entry__season"]
    search_fields = ["entry__bot__name"]
    ordering = ["-day", "-rating"]


@admin.register(CarriedRating)
class CarriedRatingAdmin(ReadOnly):
    list_display = ["entry", "source", "rating", "rd"]
    list_filter = ["entry__season"]
    list_select_related = ["entry__bot", "entry__season", "source"]
    search_fields = ["entry__bot__name"]


@admin.register(Award)
class AwardAdmin(ReadOnly):
    list_display = ["entry", "kind", "granted_at", "revoked_at"]
    list_filter = ["entry__season", "kind"]
    list_select_related = ["entry__bot", "entry__season"]
    search_fields = ["entry__bot__name"]
