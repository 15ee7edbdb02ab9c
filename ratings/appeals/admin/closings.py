"""A closed season: what holds its results back, and paying its prizes."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils import timezone

from ratings.appeals import closing
from ratings.appeals.models import Closing
from ratings.appeals.prizes import payouts, split
from submissions.models import Flag
from zorlek.lib.action_page import Action, ActionPageAdmin
from zorlek.lib.errors import Refused
from zorlek.lib.web import attachment, signed_in


class Release(Action):
    name, title = "release", "Release the payouts"

    def is_offered(self) -> bool:
        season = self.row.season
        is_due = self.row.released_at is None and season.payouts.exists()
        return is_due and not closing.holds(season, self.now)

    def act(self, **fields: Any) -> str:
        payouts.release(self.row.season, self.by, self.now)
        return "The payouts are released."


class RecordPayment(Action):
    name, title = "record", "Check and record"
    text = forms.CharField(
        label="Transaction hash",
        max_length=200,
        help_text="Or its link on an explorer. One transaction may pay many prizes.",
        widget=forms.TextInput(attrs={"size": 70}),
    )

    def is_offered(self) -> bool:
        return bool(self.row.released_at)

    def act(self, **fields: Any) -> str:
        paid = payouts.record(self.row.season, fields["text"], self.by, self.now)
        amounts = "; ".join(f"{payout.usdc:,f} USDC to {payout.entry.bot}" for payout in paid)
        return f"Recorded as paid: {amounts}."


@admin.register(Closing)
class ClosingAdmin(ActionPageAdmin):
    template = "admin/appeals/closing.html"
    action_forms = (Release, RecordPayment)
    list_display = ("season", "locked_at", "finalised_at", "released_at", "prizes_owed")
    list_select_related = ("season",)
    search_fields = ("season__name",)
    ordering = ("-locked_at",)

    def prizes_owed(self, row: Closing) -> int:
        return payouts.owed(row.season).count()

    def describe(self, row: Closing, now: datetime) -> dict[str, Any]:
        season = row.season
        flags = Flag.objects.filter(
            status=Flag.Status.OPEN, entry__payouts__season=season
        ).distinct()
        return {
            "closing": row,
            "season": season,
            "holds": closing.holds(season, now),
            "due": season.closes + payouts.DUE_AFTER,
            "flags": flags.defer("evidence"),
            "payouts": [(p, payouts.address_of(p.entry)) for p in payouts.listed(season)],
            "balances": split.balances(season).values(),
            "is_owing": payouts.owed(season).exists(),
        }

    def get_urls(self) -> list[URLPattern]:
        sheet = self.admin_site.admin_view(self.sheet)
        return [
            path("<int:pk>/sheet.csv", sheet, name="appeals_closing_sheet"),
            *super().get_urls(),
        ]

    def sheet(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_operate_permission(request):
            raise PermissionDenied
        season = get_object_or_404(Closing, pk=pk).season
        try:
            lines = payouts.sheet(season, signed_in(request), timezone.now())
        except Refused as refusal:
            self.message_user(request, str(refusal), messages.ERROR)
            return redirect("admin:appeals_closing_change", pk)
        return HttpResponse(lines, headers=attachment(f"{season.slug}-payouts.csv", "text/csv"))
