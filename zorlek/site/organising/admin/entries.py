"""Admin pages for entries and bots: rulings, extensions and offensive names."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ratings.appeals import decisions
from seasons.models import Season
from submissions.bots import MAX_NAME_LENGTH
from submissions.conduct import require_impartial
from submissions.models import BarredName, Bot, Disqualification, Entry, Member, Reason, Version
from zorlek.lib.action_page import Action, ActionPageAdmin
from zorlek.lib.admin import InstantInput, ReadOnly, ReadOnlyInline, admin_page
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import reason_field
from zorlek.lib.web import signed_in
from zorlek.site.organising import extensions, names
from zorlek.site.seasons.api import entries_with_teams


class ReasonForm(forms.Form):
    because = forms.CharField(
        label="Reason",
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="It is public, and the team is told.",
    )


class DisqualifyForm(ReasonForm):
    reason = forms.ChoiceField(label="Code", choices=[("", "Choose one"), *Reason.choices])
    field_order = ["reason", "because"]


class ExtensionForm(forms.Form):
    until = forms.DateTimeField(
        required=False,
        label="New deadline, in UTC",
        widget=InstantInput,
        help_text="Blank takes an extension back. No run starts on the hidden tape before then.",
    )


class Members(ReadOnlyInline):
    model = Member
    fields = ["seat", "user", "attested_at"]


class Versions(ReadOnlyInline):
    model = Version
    fields = ["received_at", "uploaded_by", "status", "reason"]
    show_change_link = True


class Disqualifications(ReadOnlyInline):
    model = Disqualification
    fields = ["created_at", "reason", "sentence", "decided_by", "reinstated_at"]
    show_change_link = True


@admin.register(Entry)
class EntryAdmin(ReadOnly):
    list_display = ["bot", "season", "team", "active_version", "in_good_standing", "extended_until"]
    list_filter = ["season", "is_baseline"]
    search_fields = ["bot__name", "members__user__username", "members__user__email", "address"]
    ordering = ["-created_at", "-pk"]
    inlines = [Members, Versions, Disqualifications]
    actions = ["disqualify", "reinstate", "extend"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        return entries_with_teams()

    def team(self, entry: Entry) -> str:
        return " and ".join(map(str, entry.members.all()))

    @admin.display(boolean=True, ordering="-disqualified")
    def in_good_standing(self, entry: Any) -> bool:
        return not entry.disqualified

    @admin.action(description="Disqualify…", permissions=["operate"])
    def disqualify(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        def apply(entry: Entry, by: User, reason: str, because: str) -> None:
            decisions.disqualify(entry, reason, because, by, timezone.now())

        return self._act(request, entries, DisqualifyForm, apply, "Disqualify", "Disqualified")

    @admin.action(description="Reinstate…", permissions=["operate"])
    def reinstate(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        def apply(entry: Entry, by: User, because: str) -> None:
            decisions.reinstate(entry, because, by, timezone.now())

        return self._act(request, entries, ReasonForm, apply, "Reinstate", "Reinstated")

    @admin.action(description="Extend the deadline…", permissions=["operate"])
    def extend(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        def apply(entry: Entry, by: User, until: datetime | None) -> None:
            extensions.extend(entry, until, by, timezone.now())

        return self._act(request, entries, ExtensionForm, apply, "Extend", "Set the deadline of")

    def _act(
        self,
        request: HttpRequest,
        entries: QuerySet[Entry],
        form_class: type[forms.Form],
        apply: Callable[..., None],
        verb: str,
        done: str,
    ) -> HttpResponse | None:
        """Shows the action's form and then, once it is filled in, acts on each entry."""
        form = form_class(request.POST if "confirm" in request.POST else None)
        if not form.is_valid():
            context = {"title": verb, "form": form, "entries": entries}
            return admin_page(self, request, "admin/submissions/conduct.html", context)
        for entry in entries:
            try:
                apply(entry, signed_in(request), **form.cleaned_data)
            except Refused as refusal:
                self.message_user(request, str(refusal), messages.ERROR)
            else:
                given = ", ".join(map(str, form.cleaned_data.values()))
                self.log_change(request, entry, f"{verb}: {given}")
                self.message_user(request, f"{done} {entry}.", messages.SUCCESS)
        return None


class Rename(Action):
    name, title = "rename", "Rename, and bar the old name"
    to = forms.CharField(label="New name", max_length=MAX_NAME_LENGTH)
    reason = reason_field("Reason", "It is listed under Decisions, so do not repeat the old name.")

    def act(self, **fields: Any) -> str:
        names.rename_and_bar(self.row, fields["to"], fields["reason"], self.by, self.now)
        return f"It is now called {self.row}."


@admin.register(Bot)
class BotAdmin(ActionPageAdmin):
    template = "admin/submissions/bot.html"
    action_forms = (Rename,)
    list_display = ("name", "slug", "owner", "created_at")
    list_select_related = ["owner"]
    search_fields = ["name", "slug", "owner__username"]
    ordering = ["name"]
    actions = ["clear_descriptions"]

    def describe(self, row: Bot, now: datetime) -> dict[str, Any]:
        return {"bot": row}

    @admin.action(description="Clear their descriptions", permissions=["operate"])
    def clear_descriptions(self, request: HttpRequest, bots: QuerySet[Bot]) -> None:
        for season in Season.objects.filter(entries__bot__in=bots).distinct():
            require_impartial(signed_in(request), season)
        self.apply_action(
            request, bots, lambda rows: rows.update(description=""), "Cleared the text of"
        )


@admin.register(BarredName)
class BarredNameAdmin(admin.ModelAdmin):
    """Renaming a bot adds them. Deleting one allows the name again."""

    search_fields = ["key"]
    ordering = ["key"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_add_permission
