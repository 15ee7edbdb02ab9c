from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, DateTimeField, QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from seasons import calendar
from seasons.admin.forms import RULE_NAMES, FrozenSeasonForm, NewSeasonForm, SeasonForm, split_text
from seasons.calendar import frozen_fields
from seasons.models import Market, Season
from seasons.presets import CALENDAR

ABOUT = ["name", "slug", "description", "discord_url"]
PRIZES = ["prize_pool", "sponsor", "prize_split"]
FOLDED = {"classes": ["collapse"], "description": "Leave a field blank to take the preset's value."}


class InstantInput(forms.DateTimeInput):
    """One field for the date and the time, with the browser's own picker."""

    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__({"step": 1}, "%Y-%m-%dT%H:%M:%S")


class MarketInline(admin.TabularInline):
    """Markets are part of a tape's hash, so they are only shown."""

    model = Market
    fields = ["phase", "market_id", "question", "volume_7d"]
    classes = ["collapse"]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


@admin.register(Season)
class SeasonAdmin(admin.ModelAdmin):
    list_display = ["name", "kind", "step", "entries", "window_opens", "closes", "prize_pool"]
    list_filter = ["format", "feed", "simulated"]
    search_fields = ["name", "slug", "sponsor"]
    ordering = tuple(Season._meta.ordering or ())
    formfield_overrides = {
        DateTimeField: {"form_class": forms.DateTimeField, "widget": InstantInput},
        URLField: {"assume_scheme": "https"},
    }

    def get_queryset(self, request: HttpRequest) -> QuerySet[Season]:
        seasons: QuerySet[Season] = super().get_queryset(request)
        return seasons.annotate(entry_count=Count("entries"))

    def get_form(
        self, request: HttpRequest, obj: Season | None = None, change: bool = False, **kwargs: Any
    ) -> type[forms.ModelForm]:
        if obj is None:
            kwargs["form"] = NewSeasonForm
        else:
            kwargs["form"] = FrozenSeasonForm if _frozen(request, obj) else SeasonForm
        return super().get_form(request, obj, change, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Season | None = None) -> Any:
        if obj is None:
            return [
                (None, {"fields": ["preset", *ABOUT, "window_opens"]}),
                ("Prizes, for a tournament", {"fields": PRIZES, "classes": ["collapse"]}),
                ("Other dates, in UTC", {"fields": CALENDAR[1:], **FOLDED}),
                ("Settings", {"fields": RULE_NAMES, **FOLDED}),
            ]
        frozen = _frozen(request, obj) or not self.has_change_permission(request, obj)
        note = "Frozen since the window opened." if _frozen(request, obj) else ""
        source = ["tape"] if not obj.has_live_feed else []
        prizes = [*PRIZES[:2], "split"] if frozen else PRIZES
        return [
            (None, {"fields": [*ABOUT, "kind", *source, "step", "entries", "seed_hash"]}),
            ("Calendar, in UTC", {"fields": CALENDAR}),
            ("Settings", {"fields": ["rules"] if frozen else obj.rule_names, "description": note}),
            ("Prizes", {"fields": prizes, "description": note}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Season | None = None) -> list[str]:
        shown = ["kind", "tape", "step", "entries", "seed_hash", "rules", "split"]
        return [*shown, *_frozen(request, obj)] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Season | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_inlines(self, request: HttpRequest, obj: Season | None = None) -> list[Any]:
        return [MarketInline] if obj and obj.markets.exists() else []

    def response_add(
        self, request: HttpRequest, obj: Season, post_url_continue: str | None = None
    ) -> HttpResponse:
        if obj.has_live_feed or not request.user.has_perm("arena.add_tape"):
            return super().response_add(request, obj, post_url_continue)
        self.message_user(request, f"{obj} is created. Now give it the tape that bots will run on.")
        return redirect(_tape_upload(obj))

    @admin.display(description="Now")
    def step(self, season: Season) -> str:
        return calendar.current_step(season, timezone.now()).label

    @admin.display(ordering="entry_count")
    def entries(self, season: Any) -> str:
        url = f"{reverse('admin:submissions_entry_changelist')}?season__id__exact={season.pk}"
        return format_html(
            '<a href="{}">{} of {}</a>', url, season.entry_count, season.rules.max_entries
        )

    def tape(self, season: Season) -> str:
        if tape := season.tapes.first():
            url = reverse("admin:arena_tape_change", args=[tape.pk])
            return format_html('<a href="{}">{}</a>', url, tape.sha256 or tape)
        return format_html(
            'None, so no bot can run. <a href="{}">Choose one.</a>', _tape_upload(season)
        )

    @admin.display(description="Values")
    def rules(self, season: Season) -> str:
        values = season.rules.to_json()
        return format_html_join("", "{} = {}<br>", ((n, values[n]) for n in season.rule_names))

    @admin.display(description="Prize split in percent")
    def split(self, season: Season) -> str:
        return split_text(season.prize_split)


def _frozen(request: HttpRequest, season: Season) -> set[str]:
    """The frozen fields, cached per request because a bound form modifies the instance."""
    known: dict[int, set[str]] = vars(request).setdefault("frozen_fields", {})
    return known.setdefault(season.pk, frozen_fields(season, timezone.now()))


def _tape_upload(season: Season) -> str:
    return f"{reverse('admin:arena_tape_add')}?season={season.pk}"
