"""The list of matches, from which a maintainer voids them."""

from collections import defaultdict

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from arena.admin.secrecy import OfTape
from ratings.appeals import decisions
from ratings.appeals.filing import MAX_MATCHES
from ratings.models import Match
from ratings.scoring.edge import DRAW, LOSS, WIN
from seasons.models import Season
from submissions.conduct import require_impartial
from submissions.models import Entry
from zorlek.lib.admin import admin_page
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import MAX_REASON_LENGTH
from zorlek.lib.web import signed_in

RESULTS = {WIN: "Won", DRAW: "Drawn", LOSS: "Lost"}


class VoidForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea,
        help_text="Shown on each match's public page.",
    )


def _require_voidable(chosen: QuerySet[Match], by: User) -> None:
    for season in Season.objects.filter(pk__in=chosen.values("season")):
        require_impartial(by, season)
        if season.revisions.exclude(locked_at=None).exists():
            raise Refused("Those results are locked. Void matches through an appeal.")


@admin.register(Match)
class MatchAdmin(OfTape):
    list_display = ["__str__", "season", "bot", "result", "against", "edge", "trade__voided_at"]
    list_filter = ["season", ("trade__voided_at", admin.EmptyFieldListFilter)]
    list_select_related = ["season", "trade", "entry__bot", "opponent__bot"]
    search_fields = ["entry__bot__slug__iexact", "opponent__bot__slug__iexact"]
    search_help_text = "A bot's slug, or two for the matches between them."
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
            count = _void(chosen, form.cleaned_data["reason"], signed_in(request))
            messages.success(request, f"Voided {count}. The ratings follow within a minute.")
            return None
        context = {
            "title": "Void matches",
            "form": form,
            "count": chosen.count(),
            "selected": request.POST.getlist("_selected_action"),
            "across": request.POST.get("select_across", "0"),
        }
        return admin_page(self, request, "ratings/admin/void.html", context)


@transaction.atomic
def _void(chosen: QuerySet[Match], reason: str, by: User) -> int:
    """Each bot whose matches are voided gets a public decision."""
    by_entry = defaultdict(list)
    for pk, entry_id in chosen.filter(trade__voided_at=None).values_list("pk", "entry"):
        by_entry[entry_id].append(pk)
    for entry in Entry.objects.filter(pk__in=by_entry):
        for start in range(0, len(by_entry[entry.pk]), MAX_MATCHES):
            batch = by_entry[entry.pk][start : start + MAX_MATCHES]
            decisions.void(entry, reason, by, timezone.now(), matches=batch)
    return sum(map(len, by_entry.values()))
