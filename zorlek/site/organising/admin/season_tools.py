"""The forms on a season's Tools and Universe pages."""

from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.urls import reverse

from arena.admin.secrecy import check_and_log_tape_access
from arena.feeds.jobs import universe_of
from arena.feeds.live_tapes import series_of
from arena.feeds.series_choice import projection_of
from seasons.models import Season, Stage
from submissions import baselines
from submissions.conduct import require_maintainer
from submissions.starters import STARTERS
from zorlek.lib.action_page import Action
from zorlek.lib.admin import InstantInput
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.reasons import reason_field
from zorlek.site.jobs import dispatch
from zorlek.site.organising import extensions, lifecycle, tape_replacement, universe
from zorlek.site.organising.admin.season_dates import check_year


class Tool(Action):
    about = ""

    def __init__(self, season: Season, *args: Any) -> None:
        super().__init__(season, *args)
        self.season = season


class ToolWithReason(Tool):
    reason = reason_field("Reason", "It is announced to the entrants, and cannot be changed.")


class AddBaselines(Tool):
    name, title = "baselines", "Add baselines"
    about = "Starters to compare with. They are labelled, and take no rank, title or prize."
    starters = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.offered = baselines.available(self.season)
        field: Any = self.fields["starters"]
        field.choices = [(each.name, f"{each.title}: {each.summary}") for each in self.offered]

    def is_offered(self) -> bool:
        return bool(self.offered)

    @transaction.atomic
    def act(self, **fields: Any) -> str:
        require_maintainer(self.by, self.season)
        for name in fields["starters"]:
            dispatch.version_received(baselines.add(self.season, STARTERS[name], self.now))
        return f"Added as baselines: {', '.join(fields['starters'])}."


class RemoveBaseline(Tool):
    name, title = "remove-baseline", "Remove a baseline"
    entry: forms.Field = forms.ModelChoiceField(None, label="Baseline", empty_label=None)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.entered = self.season.entries.current().filter(is_baseline=True)
        field: Any = self.fields["entry"]
        field.queryset, field.label_from_instance = self.entered, lambda entry: entry.bot.name

    def is_offered(self) -> bool:
        return self.entered.exists()

    def act(self, **fields: Any) -> str:
        require_maintainer(self.by, self.season)
        name = fields["entry"].bot.name
        lifecycle.remove_baseline(fields["entry"], self.now)
        return f"{name} is removed."


class ReplaceTape(ToolWithReason):
    name, title = "replace", "Replace a tape"
    about = (
        "The tape is taken back, and its results are set aside. You then confirm it again with "
        "other settings, or discard it and choose another. To replace a tape that you split, take "
        "back both parts: you then give the whole tape again, and split it. Every entry runs "
        "again, and days that have been public can never be hidden."
    )
    tape = forms.TypedChoiceField(coerce=int, widget=forms.RadioSelect)
    field_order = ["tape"]
    BOTH = 0

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.tapes = {tape.pk: tape for tape in tape_replacement.replaceable(self.season)}
        field: Any = self.fields["tape"]
        field.initial = next(iter(self.tapes), None)
        field.choices = [
            (pk, "The feedback tape" if tape.stage == Stage.FEEDBACK else "The tape that decides")
            for pk, tape in self.tapes.items()
        ]
        if len(self.tapes) > 1:
            field.choices += [(self.BOTH, "Both")]

    def is_offered(self) -> bool:
        return bool(self.tapes)

    def act(self, **fields: Any) -> str:
        tapes = [tape for pk, tape in self.tapes.items() if fields["tape"] in (pk, self.BOTH)]
        for tape in tapes:
            if tape.stage == Stage.LIVE:
                check_and_log_tape_access(
                    self.season, self.by, "Took it back", self.now, tape.sha256
                )
        pending = tape_replacement.take_back(tapes, fields["reason"], self.by, self.now)
        if pending is None:
            self.next_page = f"{reverse('admin:arena_tape_add')}?season={self.season.pk}"
            return "Both tapes are taken back. Give the season the next one, and split it."
        self.next_page = reverse("admin:arena_tape_pending", args=[pending.pk])
        return "The tape is taken back. Use it again, or discard it to choose another."


class Extend(Tool):
    name, title = "extend", "Extend a deadline"
    about = "For one person and their team, whether or not they have uploaded anything yet."

    username = forms.CharField(max_length=254, label="Username or mail address")
    until = forms.DateTimeField(
        required=False,
        label="New deadline, in UTC",
        widget=InstantInput,
        help_text="Blank takes an extension back.",
    )

    def is_offered(self) -> bool:
        return self.season.has_secret_tape and self.now < self.season.closes

    def act(self, **fields: Any) -> str:
        name = fields["username"].removeprefix("@")
        named = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name))
        if (user := named.filter(is_active=True).first()) is None:
            raise Refused(f"Nobody is called {name} here. They need to sign up first.")
        extensions.extend_for(user, self.season, fields["until"], self.by, self.now)
        return (
            f"The deadline of {user} is {fields['until'] or self.season.window_closes:%F %R} UTC."
        )


class Copy(Tool):
    name, title = "copy", "Copy as the next season"
    about = (
        "The same settings, prizes, calendar and baselines. It gets a new seed and join code, and "
        "no tape or Discord webhook."
    )
    called = forms.CharField(label="Name", max_length=80)
    slug = forms.SlugField(max_length=50)
    opens = forms.DateTimeField(
        label="Window opens, in UTC", widget=InstantInput, validators=[check_year]
    )

    def is_offered(self) -> bool:
        return self.by.has_perm("seasons.add_season")

    def act(self, **fields: Any) -> str:
        if not self.is_offered():
            raise Refused("You may not add seasons.")
        made = lifecycle.copy(
            self.season, fields["called"], fields["slug"], fields["opens"], self.now
        )
        self.next_page = reverse("admin:seasons_season_change", args=[made.pk])
        newer = "" if made.rules == self.season.rules else f" Its rules are now {made.rules.label}."
        if self.season.discord_webhook:
            newer += " It posts nothing to Discord until you give it a webhook."
        return f"{made} is a copy of {self.season}.{newer} Check its terms before it opens."


class Unlist(ToolWithReason):
    name, title = "unlist", "Unlist the season"
    about = "It leaves every list, and only its entrants see its boards. It goes on running."
    unlists = True

    def is_offered(self) -> bool:
        return self.season.unlisted != self.unlists

    def act(self, **fields: Any) -> str:
        lifecycle.set_unlisted(self.season, self.unlists, fields["reason"], self.by, self.now)
        return f"{self.season} is {'unlisted' if self.unlists else 'public'}."


class Publish(Unlist):
    name, title, unlists = "publish", "List the season", False
    about = "It appears on the lists, and anyone can see its boards."


class Cancel(ToolWithReason):
    name, title = "cancel", "Cancel the season"
    about = "It takes no more uploads, its runs pause, and it gives no prize. This can be undone."

    def is_offered(self) -> bool:
        return not self.season.cancelled_at

    def act(self, **fields: Any) -> str:
        lifecycle.cancel(self.season, fields["reason"], self.by, self.now)
        return f"{self.season} is cancelled."


class Restore(ToolWithReason):
    name, title = "restore", "Undo the cancellation"

    def is_offered(self) -> bool:
        return bool(self.season.cancelled_at)

    def act(self, **fields: Any) -> str:
        lifecycle.restore(self.season, fields["reason"], self.by, self.now)
        return f"{self.season} is on again. Check its dates."


TOOLS = (Extend, AddBaselines, RemoveBaseline, ReplaceTape, Copy, Unlist, Publish, Cancel, Restore)


class Strike(ToolWithReason):
    """The page offers the markets that it lists, each with its question."""

    name, title = "strike", "Strike it out"
    market = forms.CharField(max_length=2_000)

    def act(self, **fields: Any) -> str:
        market_id, _, question = fields["market"].partition(" ")
        universe.strike(self.season, market_id[:200], question, fields["reason"], self.by, self.now)
        return f"{market_id} is struck out."


class PutBack(Tool):
    name, title = "put-back", "Put it back"
    struck: forms.Field = forms.ModelChoiceField(None, label="Market", empty_label=None)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        field: Any = self.fields["struck"]
        field.queryset = self.season.struck_markets.all()

    def is_offered(self) -> bool:
        return universe.is_open(self.season) and self.season.struck_markets.exists()

    def act(self, **fields: Any) -> str:
        universe.put_back(fields["struck"], self.by, self.now)
        return f"{fields['struck']} may be chosen again."


def describe_universe(season: Season, now: datetime) -> dict[str, Any]:
    context = {"season": season, "is_open": universe.is_open(season)}
    try:
        if season.series:
            return context | {"projection": projection_of(season, series_of(season))}
        if not context["is_open"]:
            return context
        return context | {"listings": universe_of(season)}
    except PlatformError as error:
        return context | {"failure": str(error)}
