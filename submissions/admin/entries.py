"""Admin pages for bots, entries, disqualifications, notices and tokens."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from submissions import conduct, tokens
from submissions.entries import clean_name
from submissions.models import Bot, Disqualification, Entry, Member, Notice, Reason, Token, Version
from zorlek.lib.admin import ReadOnly, ReadOnlyInline
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in


class BecauseForm(forms.Form):
    because = forms.CharField(
        label="Reason",
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="It is public, and the team is told.",
    )


class DisqualifyForm(BecauseForm):
    reason = forms.ChoiceField(label="Code", choices=[("", "Choose one"), *Reason.choices])
    field_order = ["reason", "because"]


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
    list_display = ["bot", "season", "team", "active_version", "in_good_standing", "created_at"]
    list_filter = ["season"]
    search_fields = ["bot__name", "members__user__username", "members__user__email", "address"]
    ordering = ["-created_at", "-pk"]
    inlines = [Members, Versions, Disqualifications]
    actions = ["disqualify", "reinstate"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Entry]:
        out = Disqualification.objects.in_force().filter(entry=OuterRef("pk"))
        entries = Entry.objects.select_related("bot", "season", "active_version")
        entries = entries.defer("active_version__log").prefetch_related("members__user")
        return entries.annotate(is_in=~Exists(out))

    def team(self, entry: Entry) -> str:
        return " and ".join(map(str, entry.members.all()))

    @admin.display(boolean=True, ordering="is_in")
    def in_good_standing(self, entry: Any) -> bool:
        return bool(entry.is_in)

    @admin.action(description="Disqualify…", permissions=["operate"])
    def disqualify(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        def apply(entry: Entry, by: User, reason: str, because: str) -> None:
            if entry.is_disqualified():
                raise Refused(f"{entry.bot} is disqualified already.")
            conduct.disqualify(entry, reason, because, timezone.now(), by=by)

        return self._ask(request, entries, DisqualifyForm, apply, "Disqualify", "Disqualified")

    @admin.action(description="Reinstate…", permissions=["operate"])
    def reinstate(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        def apply(entry: Entry, by: User, because: str) -> None:
            conduct.reinstate(entry, because, timezone.now(), by=by)

        return self._ask(request, entries, BecauseForm, apply, "Reinstate", "Reinstated")

    def _ask(
        self,
        request: HttpRequest,
        entries: QuerySet[Entry],
        form_class: type[forms.Form],
        apply: Callable[..., None],
        verb: str,
        done: str,
    ) -> HttpResponse | None:
        """Shows the form for the reason and then, once it is filled in, acts on each entry."""
        form = form_class(request.POST if "confirm" in request.POST else None)
        if not form.is_valid():
            page = {"title": verb, "opts": self.opts, "form": form, "entries": entries}
            context = self.admin_site.each_context(request) | page
            return TemplateResponse(request, "admin/submissions/conduct.html", context)
        for entry in entries:
            try:
                apply(entry, signed_in(request), **form.cleaned_data)
            except Refused as refusal:
                self.message_user(request, str(refusal), messages.ERROR)
            else:
                self.log_change(request, entry, f"{done}: {form.cleaned_data['because']}")
                self.message_user(request, f"{done} {entry}.", messages.SUCCESS)
        return None


class RenameForm(forms.ModelForm):
    def clean_name(self) -> str:
        try:
            name = clean_name(self.cleaned_data["name"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if Bot.objects.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another bot has this name.")
        return name


@admin.register(Bot)
class BotAdmin(admin.ModelAdmin):
    """An offensive name can be changed. The slug cannot, because journals hold it."""

    form = RenameForm
    fields = list_display = ("name", "slug", "owner", "created_at")
    readonly_fields = ["slug", "owner", "created_at"]
    list_select_related = ["owner"]
    search_fields = ["name", "slug", "owner__username"]
    ordering = ["name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(Disqualification)
class DisqualificationAdmin(ReadOnly):
    list_display = ["entry", "reason", "sentence", "created_at", "decided_by", "reinstated_at"]
    list_filter = ["reason", ("reinstated_at", admin.EmptyFieldListFilter), "entry__season"]
    list_select_related = ["entry__bot", "entry__season", "decided_by"]
    search_fields = ["entry__bot__name", "sentence"]


@admin.register(Notice)
class NoticeAdmin(ReadOnly):
    list_display = ["subject", "user", "created_at", "mailed_at", "read_at"]
    list_filter = [("mailed_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["subject", "user__username", "user__email"]


@admin.register(Token)
class TokenAdmin(ReadOnly):
    fields = list_display = ("name", "prefix", "user", "created_at", "used_at", "revoked_at")
    list_filter = [("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["^prefix", "name", "user__username"]
    actions = ["revoke"]

    @admin.action(description="Revoke", permissions=["operate"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Token]) -> None:
        self.message_user(request, f"Tokens revoked: {tokens.revoke(chosen, timezone.now())}.")
