"""Read-only admin pages for results. Changes go through actions, such as voiding a match."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from arena.admin.secrecy import OfTape
from ratings import standings
from ratings.models import Award, CarriedRating, RatingDay, Revision, Standing
from seasons.models import Season
from submissions.admin.records import OfEntry
from zorlek.lib import figures
from zorlek.lib.admin import ReadOnly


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


@admin.register(RatingDay)
class RatingDayAdmin(OfEntry, OfTape):
    list_display = ["entry", "date", "rating", "rd", "volatility", "change", "matches"]
    list_filter = ["season"]
    ordering = ["-day", "-rating"]


@admin.register(CarriedRating)
class CarriedRatingAdmin(OfEntry):
    list_display = ["entry", "source", "rating", "rd"]
    list_select_related = ["entry__bot", "entry__season", "source"]


@admin.register(Award)
class AwardAdmin(OfEntry):
    list_display = ["entry", "kind", "granted_at", "revoked_at"]
    list_filter = ["entry__season", "kind"]
