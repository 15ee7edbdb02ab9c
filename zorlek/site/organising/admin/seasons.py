import os
from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, DateTimeField, Q, QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode

from arena.feeds.series_choice import suggest
from arena.pending_tapes.uses import days_of, shortfall
from arena.runs import durations
from seasons import calendar
from seasons.models import Market, Season, Stage
from seasons.presets import CALENDAR
from submissions.conduct import require_impartial
from submissions.entries import is_entrant
from zorlek.lib.action_page import action_page
from zorlek.lib.admin import InstantInput, ReadOnlyInline, link
from zorlek.lib.figures import count
from zorlek.lib.text import rough_duration
from zorlek.lib.web import attachment, signed_in
from zorlek.site.organising import lifecycle
from zorlek.site.organising.admin import season_tools
from zorlek.site.organising.admin.season_dates import label
from zorlek.site.organising.admin.season_forms import (
    RULE_NAMES,
    FrozenSeasonForm,
    NewSeasonForm,
    SeasonForm,
    split_text,
)
from zorlek.site.organising.gradebook import gradebook

ABOUT = ["name", "slug", "description"]
ADMISSION = ["join_code", "mail_domains", "unlisted", "adults_only"]
DISCORD = ["discord_url", "discord_webhook"]
PRIZES = ["prize_pool", "sponsor", "prize_split"]
FOLDED = {"classes": ["collapse"], "description": "Leave a field blank to take the preset's value."}
MAX_INLINE = 100  # markets; more are left to the season's own pages
DATES_FOLLOW = "When you move a date, the later ones follow it unless you change them too."


class MarketInline(ReadOnlyInline):
    """Markets are part of a tape's hash, so they are only shown."""

    model = Market
    fields = ["stage", "market_id", "question", "volume_7d"]
    classes = ["collapse"]


@admin.register(Season)
class SeasonAdmin(admin.ModelAdmin):
    list_display = ["name", "kind", "step", "entries", "window_opens", "closes", "prize_pool"]
    list_filter = ["format", "feed", "unlisted", "simulated"]
    search_fields = ["name", "slug", "sponsor"]
    ordering = tuple(Season._meta.ordering or ())
    actions = None
    formfield_overrides = {
        DateTimeField: {"form_class": forms.DateTimeField, "widget": InstantInput},
        URLField: {"assume_scheme": "https"},
    }

    def get_queryset(self, request: HttpRequest) -> QuerySet[Season]:
        seasons: QuerySet[Season] = super().get_queryset(request)
        teams = Q(entries__withdrawn_at=None, entries__is_baseline=False)
        return seasons.annotate(entry_count=Count("entries", filter=teams))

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
            first = ["preset", "series", "rule_preset", *ABOUT, "window_opens", "confirm_past"]
            return [
                (None, {"fields": first}),
                ("Who may enter", {"fields": ADMISSION, "classes": ["collapse"]}),
                ("Discord", {"fields": DISCORD, "classes": ["collapse"]}),
                ("Prizes, for a tournament", {"fields": PRIZES, "classes": ["collapse"]}),
                ("Other dates, in UTC", {"fields": CALENDAR[1:], **FOLDED}),
                ("Settings", {"fields": RULE_NAMES, **FOLDED}),
            ]
        may_change = self.has_change_permission(request, obj)
        frozen = _frozen(request, obj) or not may_change
        note = "Frozen since the window opened." if _frozen(request, obj) else ""
        tapes = ["tape"] * obj.is_given_a_tape
        tapes += ["feedback_tape"] * obj.feed_traits.takes_feedback_tape
        tapes += ["run_time"] * obj.is_given_a_tape
        series = ["chosen_series" if frozen else "series"] if obj.series else []
        dates = [*CALENDAR] if frozen else [CALENDAR[0], "confirm_past", *CALENDAR[1:]]
        offered = [name for name in obj.rule_names if name in RULE_NAMES]
        entered = "You are entered in this season, so another maintainer must move its dates."
        return [
            (None, {"fields": [*ABOUT, "kind", *series, *tapes, "step", "entries", "seed_hash"]}),
            (
                "Calendar, in UTC",
                {
                    "fields": dates,
                    "description": entered if _is_entrant(request, obj) else DATES_FOLLOW,
                },
            ),
            ("Who may enter", {"fields": ADMISSION}),
            ("Discord", {"fields": DISCORD if may_change else DISCORD[:1]}),
            ("Settings", {"fields": ["rules"] if frozen else offered, "description": note}),
            (
                "Prizes",
                {"fields": [*PRIZES[:2], "split"] if frozen else PRIZES, "description": note},
            ),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Season | None = None) -> list[str]:
        shown = ["kind", "tape", "feedback_tape", "step", "entries", "seed_hash", "rules", "split"]
        return [*shown, "chosen_series", "run_time", *_frozen(request, obj)] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Season | None = None) -> Any:
        return {} if obj else {"slug": ["name"]}

    def get_inlines(self, request: HttpRequest, obj: Season | None = None) -> list[Any]:
        """A hidden tape's markets are on its own page, which logs who looks."""
        shown = obj and not obj.hides_tape(timezone.now()) and 0 < obj.markets.count() <= MAX_INLINE
        return [MarketInline] if shown else []

    def save_model(self, request: HttpRequest, obj: Season, form: Any, change: bool) -> None:
        obj.save()
        if obj.chooses_universe:
            span = int(obj.live_starts.timestamp()), int(obj.closes.timestamp()) - 1
            if warning := shortfall(obj, days_of(*span)):
                messages.warning(request, f"{obj} will have a short tape. {warning}")
        if not change or not form.moved:
            return
        lines = [f"{label(name)}: {getattr(obj, name):%Y-%m-%d %H:%M} UTC." for name in form.moved]
        self.message_user(request, f"The dates have moved. {' '.join(lines)}", messages.INFO)
        if _frozen(request, obj):
            by, now = signed_in(request), timezone.now()
            obj.put_on_record("The dates have moved", "\n".join(lines), now, by)

    def response_add(
        self, request: HttpRequest, obj: Season, post_url_continue: str | None = None
    ) -> HttpResponse:
        if not obj.is_given_a_tape or not request.user.has_perm("arena.add_tape"):
            return super().response_add(request, obj, post_url_continue)
        self.message_user(request, f"{obj} is created. Now give it the tape that bots will run on.")
        series = urlencode({"series": request.POST.getlist("series")}, doseq=True)
        return redirect(_tape_upload(obj) + (f"&source=fetch&{series}" if series else ""))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        season = self.get_object(request, object_id)
        refusal = season and lifecycle.why_not_deletable(season)
        if refusal and self.has_delete_permission(request, season):
            self.message_user(request, refusal, messages.ERROR)
            return redirect("admin:seasons_season_tools", object_id)
        return super().delete_view(request, object_id, extra_context)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [f"{season}, with its tapes and announcements" for season in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Season) -> None:
        lifecycle.delete(obj, timezone.now())

    def get_urls(self) -> list[URLPattern]:
        views = {"tools": self.tools, "universe": self.universe, "gradebook": self.gradebook}
        own = [
            path(f"<int:pk>/{n}/", self.admin_site.admin_view(v), name=f"seasons_season_{n}")
            for n, v in views.items()
        ]
        own += [
            path(f"{n}/", self.admin_site.admin_view(v), name=f"seasons_season_{n}")
            for n, v in {"series": suggest, "projection": self.projection}.items()
        ]
        return own + super().get_urls()

    def projection(self, request: HttpRequest) -> HttpResponse:
        """How many markets the series in an unsaved season form would bring."""
        season = self.get_object(request, request.GET.get("season", "0"))
        if not (self.has_change_permission if season else self.has_add_permission)(request):
            raise PermissionDenied
        if season and _frozen(request, season):
            raise PermissionDenied
        form: Any = self.get_form(request, season)(request.POST, instance=season)
        context = {"errors": form.errors.get("series"), "projection": form.projection}
        return TemplateResponse(request, "admin/seasons/projection.html", context)

    def tools(self, request: HttpRequest, pk: int) -> HttpResponse:
        template, tools = "admin/seasons/tools.html", season_tools.TOOLS
        return action_page(self, request, str(pk), template, tools, lambda s, _: {"season": s})

    def universe(self, request: HttpRequest, pk: int) -> HttpResponse:
        template, tools = "admin/seasons/universe.html", (season_tools.Strike, season_tools.PutBack)
        return action_page(self, request, str(pk), template, tools, season_tools.describe_universe)

    def gradebook(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        season = get_object_or_404(Season, pk=pk)
        require_impartial(signed_in(request), season)
        headers = attachment(f"{season.slug}-gradebook.csv", "text/csv; charset=utf-8")
        # Without the byte order mark, Excel garbles students' names.
        return HttpResponse("".join(gradebook(season)).encode("utf-8-sig"), headers=headers)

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
        tape = season.tapes.filter(stage=Stage.LIVE).first()
        if tape is None:
            return _offer_tape(season, "None, so no bot can run.")
        shown = link("admin:arena_tape_change", tape.sha256 or tape, tape.pk)
        warning = shortfall(season, days_of(tape.first_ts, tape.last_ts))
        return format_html('{}<p class="errornote">{}</p>', shown, warning) if warning else shown

    def feedback_tape(self, season: Season) -> str:
        if tape := season.tapes.filter(stage=Stage.FEEDBACK).first():
            return link("admin:arena_tape_change", tape.sha256, tape.pk)
        return _offer_tape(season, "None, so builders see no score before the window closes.")

    @admin.display(description="Time for all runs")
    def run_time(self, season: Season) -> str:
        total, clusters = durations.total(season), cast(Any, settings.Q_CLUSTER["ALT_CLUSTERS"])
        if not total.bots:
            return "Not known until a bot is tried with the season's tape in place."
        workers = min(clusters["long"]["workers"], os.cpu_count() or 1)
        at_once = 1 if season.traits.has_desk else min(total.bots, workers)
        return (
            f"About {rough_duration(total.seconds / at_once)} for {count(total.bots, 'bot')}, "
            f"{at_once} at a time, by their trials."
        ) + f" That leaves out {total.unknown} tried before the tape." * bool(total.unknown)

    @admin.display(description="Series")
    def chosen_series(self, season: Season) -> str:
        return ", ".join(each["slug"] for each in season.series)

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
    if season.pk not in known:
        frozen = calendar.frozen_fields(season, timezone.now())
        closed_to_entrants = {*CALENDAR, *ADMISSION} if _is_entrant(request, season) else set()
        known[season.pk] = frozen | closed_to_entrants
    return known[season.pk]


def _is_entrant(request: HttpRequest, season: Season) -> bool:
    return not season.is_practice and is_entrant(signed_in(request), season)


def _tape_upload(season: Season) -> str:
    return f"{reverse('admin:arena_tape_add')}?season={season.pk}"


def _offer_tape(season: Season, lack: str) -> str:
    return format_html('{} <a href="{}">Choose one.</a>', lack, _tape_upload(season))
