"""The review queue."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from arena.admin.secrecy import OfTape
from ratings.appeals import decisions
from submissions import access_log, conduct
from submissions.models import Entry, Flag
from zorlek.lib.admin import admin_page
from zorlek.lib.errors import Refused
from zorlek.lib.web import attempt, signed_in

DISMISS, UPHOLD, BOTH = "dismiss", "uphold", "both"


class OpenFirst(admin.SimpleListFilter):
    """A status filter that shows open flags by default."""

    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Any]]:
        return [*Flag.Status.choices, ("all", "All")]

    def value(self) -> str:
        return super().value() or Flag.Status.OPEN

    def choices(self, changelist: ChangeList) -> Iterator[Any]:
        return iter(list(super().choices(changelist))[1:])

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset if self.value() == "all" else queryset.filter(status=self.value())


class DecisionForm(forms.Form):
    verdict = forms.ChoiceField(widget=forms.RadioSelect)
    because = forms.CharField(
        label="Reason",
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="Public if an entry is disqualified, so quote no source.",
    )

    def __init__(self, flag: Flag, data: Any) -> None:
        super().__init__(data)
        self.flag, entries = flag, conduct.disqualifiable(flag)
        self.targets: dict[str, list[Entry]] = {str(entry.pk): [entry] for entry in entries}
        choices = [(str(entry.pk), f"Uphold, and disqualify {entry.bot}") for entry in entries]
        if len(entries) > 1:
            self.targets[BOTH] = entries
            choices.append((BOTH, "Uphold, and disqualify both"))
        verdict = cast(forms.ChoiceField, self.fields["verdict"])
        verdict.choices = [(DISMISS, "Dismiss"), *(choices or [(UPHOLD, "Uphold")])]

    def decide(self, by: User, now: datetime, verdict: str, because: str) -> str:
        if verdict == DISMISS:
            conduct.dismiss(self.flag, because, now, by=by)
        else:
            decisions.uphold(self.flag, self.targets.get(verdict, []), because, by, now)
        return f"{self.flag} is {self.flag.status}."


@admin.register(Flag)
class FlagAdmin(OfTape):
    season_path = "entry__season"
    list_display = ["summary", "kind", "season", "raised_at", "status"]
    list_filter = [OpenFirst, "kind", "entry__season"]
    list_select_related = ["entry__season", "entry__bot"]
    search_fields = ["entry__bot__name", "other__bot__name", "summary"]
    ordering = ["raised_at", "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flag]:
        return super().get_queryset(request).defer("evidence")

    @admin.display(ordering="entry__season")
    def season(self, flag: Flag) -> str:
        return str(flag.entry.season)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Review queue"})

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        may_decide, posted = self.has_operate_permission(request), request.method == "POST"
        if not (may_decide if posted else self.has_view_permission(request)):
            raise PermissionDenied
        flag = self.get_object(request, object_id)
        if flag is None:
            raise Http404
        form = DecisionForm(flag, request.POST if posted else None)
        if done := attempt(form, partial(form.decide, signed_in(request), timezone.now())):
            self.log_change(request, flag, f"{flag.get_status_display()}: {flag.decision}")
            self.message_user(request, done)
            return redirect("admin:submissions_flag_changelist")
        context = {
            "title": str(flag),
            "flag": flag,
            "form": form if may_decide else None,
            "sides": _sides(flag),
            "facts": _facts(flag),
            "withheld": _refusal_of_source(flag, signed_in(request)),
        }
        return admin_page(self, request, "admin/submissions/flag.html", context)


def _refusal_of_source(flag: Flag, user: User) -> str:
    """Why the evidence's excerpts of code may not be shown. If they may, that is logged."""
    if not any(flag.evidence.get(name) for name in ("matches", "embedded", "orders")):
        return ""
    detail, now = f"The evidence of flag {flag.pk}", timezone.now()
    try:
        for entry in filter(None, (flag.entry, flag.other)):
            access_log.check_and_log_source_access(entry, user, detail, now)
    except Refused as refusal:
        return str(refusal)
    return ""


def _sides(flag: Flag) -> list[dict[str, Any]]:
    sides = []
    for entry, prefix in ((flag.entry, ""), (flag.other, "other_")):
        if entry:
            shown = flag.evidence.get(f"{prefix}version")
            since = flag.evidence.get(f"{prefix}since", shown)
            sides.append(
                {
                    "entry": entry,
                    "version": shown and entry.versions.filter(sha256=shown["sha256"]).first(),
                    "since": since and datetime.fromisoformat(since["received_at"]),
                    "was_first": bool(prefix and since),
                }
            )
    return sides


def _facts(flag: Flag) -> list[tuple[str, object]]:
    """The simple values in a flag's evidence, for display."""
    return [
        (name.replace("_", " ").capitalize(), f"{value:.2f}" if isinstance(value, float) else value)
        for name, value in flag.evidence.items()
        if not isinstance(value, dict | list | bool)
    ]
