"""Admin pages for appeals, audits, decisions and payouts, whose records are append-only."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Case, Count, Q, QuerySet, When
from django.http import HttpRequest

from ratings.appeals import audits, cases, hiding, panels
from ratings.appeals.admin.rulings import RULINGS, private_evidence
from ratings.appeals.forms import VoteForm
from ratings.appeals.models import Appeal, Audit, Decision, Payout, PayoutAddress, Seat
from submissions.admin.records import OfEntry
from zorlek.lib.action_page import Action, ActionPageAdmin
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import reason_field


class Assign(Action):
    name, title = "assign", "Assign"
    place = forms.TypedChoiceField(choices=Seat.Place.choices, coerce=int)
    username = forms.CharField(max_length=150)
    reason = forms.CharField(
        required=False,
        max_length=500,
        label="Reason, to replace a member",
        help_text=f"It is public. None is needed after {panels.SILENCE_HOURS} hours of silence.",
    )

    def is_offered(self) -> bool:
        taken = set(self.row.current_seats().values_list("place", flat=True))
        self.initial["place"] = min(set(Seat.Place.values) - taken, default=None)
        return bool(self.row.status == Appeal.Status.OPEN)

    def act(self, **fields: Any) -> str:
        user = User.objects.filter(username__iexact=fields["username"]).first()
        if user is None and "@" in fields["username"]:
            raise Refused("Give their username, not their mail address.")
        if user is None:
            raise Refused(f"There is no user {fields['username']!r}.")
        seat = panels.seat(self.row, fields["place"], user, self.by, self.now, fields["reason"])
        return f"{seat}."


class Hide(Action):
    name, title = "hide", "Hide a text"
    text = forms.ChoiceField(widget=forms.RadioSelect)
    reason = reason_field(
        "Note", "It is listed under Decisions, so do not repeat what you are hiding."
    )
    hides = True

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        rows = hiding.texts_of(self.row) if isinstance(self.row, Appeal) else [self.row]
        self.texts = {_label(row): row for row in rows if _is_hidden(row) != self.hides}
        field: Any = self.fields["text"]
        field.choices = [(label, label) for label in self.texts]
        field.initial = next(iter(self.texts)) if len(self.texts) == 1 else None

    def is_offered(self) -> bool:
        return bool(self.texts)

    def act(self, **fields: Any) -> str:
        row = self.texts[fields["text"]]
        return f"{hiding.set_hidden(row, self.hides, fields['reason'], self.by, self.now)}."


class Show(Hide):
    name, title, hides = "show", "Show a text again", False
    reason = reason_field("Note", "It is listed under Decisions.")


def _label(row: hiding.Text) -> str:
    if isinstance(row, Appeal):
        return "The grounds"
    return "The reason" if isinstance(row, Decision) else f"The reason for {row.user}'s vote"


def _is_hidden(row: hiding.Text) -> bool:
    return row.grounds_hidden if isinstance(row, Appeal) else row.hidden


class Vote(Action, VoteForm):
    name, title = "vote", "Cast your vote"

    def is_offered(self) -> bool:
        try:
            panels.require_voter(self.row, self.by)
        except Refused:
            return False
        return True

    def act(self, **fields: Any) -> str:
        panels.cast(self.row, self.by, **fields, now=self.now)
        return f"Your vote is recorded. The appeal is {self.row.status}."


@admin.register(Appeal)
class AppealAdmin(ActionPageAdmin):
    template = "admin/appeals/case.html"
    action_forms = (Assign, Vote, Hide, Show, *RULINGS)
    list_display = ("__str__", "season", "filed_by", "filed_at", "waits_for", "status")
    list_filter = ("status", "entry__season", "remedy")
    search_fields = ("entry__bot__name", "filed_by__username", "grounds")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Appeal]:
        """The queue: open appeals first, and the oldest of them on top."""
        counted = cases.appeals().annotate(
            seated=Count("seats", filter=Q(seats__replaced_at=None), distinct=True),
            voted=Count("votes", distinct=True),
        )
        return counted.order_by(Case(When(status=Appeal.Status.OPEN, then=0), default=1), "pk")

    def describe(self, row: Appeal, now: datetime) -> dict[str, Any]:
        silent = [
            (seat, due) for seat in row.current_seats() if (due := panels.replaceable_from(seat))
        ]
        return cases.case(row, now) | private_evidence(row.entry) | {"silent": silent}

    @admin.display(ordering="entry__season")
    def season(self, appeal: Appeal) -> str:
        return str(appeal.entry.season)

    def waits_for(self, appeal: Any) -> str | None:
        size = len(Seat.Place)
        if appeal.status != Appeal.Status.OPEN:
            return None
        if appeal.seated < size:
            return f"A panel ({appeal.seated} of {size})"
        return f"Votes ({appeal.voted} of {size})" if appeal.replay.finished_at else "The replay"


class AwaitingRuling(admin.SimpleListFilter):
    title, parameter_name = "what it waits for", "waits"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [("ruling", "A ruling")]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(pk__in=audits.awaiting_ruling()) if self.value() else queryset


@admin.register(Audit)
class AuditAdmin(ActionPageAdmin):
    template = "admin/appeals/case.html"
    action_forms = RULINGS
    list_display = ("__str__", "status", "appeal", "queued_at", "finished_at", "failure")
    list_filter = (AwaitingRuling, "status", "entry__season")
    list_select_related = ("entry__bot", "entry__season", "appeal__entry__bot")
    search_fields = ("entry__bot__name",)
    ordering = ("-pk",)

    def describe(self, row: Audit, now: datetime) -> dict[str, Any]:
        return cases.evidence(row.entry, now) | private_evidence(row.entry) | {"audit": row}


@admin.register(Decision)
class DecisionAdmin(OfEntry, ActionPageAdmin):
    template = "admin/appeals/decision.html"
    action_forms = (Hide, Show)
    list_display = ("decided_at", "entry", "kind", "by", "reason", "hidden")

    def describe(self, row: Decision, now: datetime) -> dict[str, Any]:
        return {"decision": row}


@admin.register(Payout)
class PayoutAdmin(OfEntry):
    list_display = ("entry", "rank", "usdc", "superseded", "paid_to", "tx_hash", "recorded_at")


@admin.register(PayoutAddress)
class PayoutAddressAdmin(OfEntry):
    list_display = ("entry", "address", "set_by", "set_at")
