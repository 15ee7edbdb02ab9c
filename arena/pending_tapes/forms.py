"""The admin forms that choose a season's tape, from the sample or a fetch, and its use."""

from datetime import UTC, datetime, time
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator
from django.db.models import Exists, OuterRef, Q
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import escape

from arena.feeds.listings import UNIVERSE_SIZE
from arena.feeds.series_choice import FETCH_DAYS, SeriesField
from arena.feeds.venue import MAX_BUSIEST, SPREAD, Request, current_venue
from arena.models import PendingTape, Tape
from arena.pending_tapes.changes import propose_tape, request_fetch
from arena.pending_tapes.jobs import start_fetching
from arena.pending_tapes.uses import SPLIT, days_of, shortfall, uses_of
from arena.tape.files import SAMPLE, open_tape
from arena.tape_store.overlap import Footprint, require_secrecy
from seasons.feeds import LIVE_FEEDS, WITH_FEEDBACK
from seasons.models import Season, Stage
from seasons.rules import DAY, Rules
from zorlek.lib.errors import Refused
from zorlek.lib.figures import utc_date

_WITHOUT = {
    stage: ~Exists(Tape.objects.filter(season=OuterRef("pk"), stage=stage)) for stage in Stage
}
_LACKS_A_TAPE = Q(_WITHOUT[Stage.LIVE], ~Q(feed__in=LIVE_FEEDS), forward=False) | Q(
    _WITHOUT[Stage.FEEDBACK], feed__in=WITH_FEEDBACK
)


class SeasonChoice(forms.Form):
    """What every source of a tape asks for. `save` may raise any of zorlek.lib.errors."""

    title: str
    button: str
    about: str

    season = forms.ModelChoiceField(
        Season.objects.filter(_LACKS_A_TAPE, pending_tape=None),
        help_text="Recorded and practice seasons that lack a tape or a feedback tape.",
    )

    def fieldsets(self) -> list[Any]:
        """In the format of `ModelAdmin.fieldsets`."""
        return [(None, {"fields": list(self.fields)})]

    def save(self) -> PendingTape:
        raise NotImplementedError


class SampleChoice(SeasonChoice):
    title, button = "The sample", "Preview"
    about = (
        "Five real hours of 15-minute Bitcoin markets that ship with Zorlek. Everyone has them, so "
        "they suit practice with no trading days asked for, and not a tape that must be hidden."
    )

    def save(self) -> PendingTape:
        return propose_tape(self.cleaned_data["season"], open_tape(SAMPLE), "The sample tape")


class TapeFetch(SeasonChoice):
    title, button = f"Fetch from {current_venue().name}", "Fetch and preview"
    about = (
        "Real past prices, fetched by a job. They are public, so a builder who recognises the "
        "markets can look up what happened."
    )

    days = forms.FloatField(initial=FETCH_DAYS)
    until = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="The tape ends at 00:00 UTC on this day. Blank means now.",
    )
    series = SeriesField(
        required=False, help_text="For a rolling tape: all their markets, the paid ones too."
    )
    names = forms.CharField(
        required=False,
        label="Or markets",
        max_length=20_000,
        widget=forms.Textarea({"rows": 3, "cols": 60}),
        help_text="Slugs, or pasted addresses of markets or events, one a line.",
    )
    busiest = forms.IntegerField(
        required=False,
        initial=UNIVERSE_SIZE,
        min_value=1,
        max_value=MAX_BUSIEST,
        label="Or the busiest",
        help_text="How many to take if none is named. A choice by today's volume has hindsight.",
    )
    spread = forms.FloatField(
        initial=SPREAD,
        help_text="The least spread, in dollars. History has one price, so quotes are assumed.",
    )

    def clean(self) -> None:
        if self.cleaned_data.get("series") and self.cleaned_data.get("names"):
            raise forms.ValidationError("Choose series or name markets, not both.")

    def save(self) -> PendingTape:
        given, now = self.cleaned_data, int(timezone.now().timestamp())
        until = now - now % 60
        if given["until"]:
            until = int(datetime.combine(given["until"], time(), UTC).timestamp())
        names = given["names"].replace(",", " ").split()
        busiest = given["busiest"] or UNIVERSE_SIZE
        rules = given["season"].rules
        request = Request(
            given["days"],
            until,
            names,
            busiest,
            given["spread"],
            rules.max_markets_per_event,
            float(rules.min_market_price),
            series=given["series"],
        )
        request.check(current_venue(), now)
        pending = request_fetch(given["season"], request)
        start_fetching()
        return pending


class TapeUse(forms.Form):
    """What a previewed tape is for, and the settings that should change to suit it."""

    use = forms.ChoiceField(required=False, label="Use it as", widget=forms.RadioSelect)
    split_on = forms.DateField(
        required=False,
        label="If both, the first hidden day",
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )
    min_trading_days = forms.IntegerField(
        required=False,
        min_value=0,
        label="Trading days needed for a rank",
        help_text="Lower it to suit a short tape. Entrants are told if it changes.",
    )
    cap_depth = forms.BooleanField(
        required=False,
        label="Cap fills where depth is unknown",
        help_text="Recommended. This tape has no depth, and this season's unknown_depth is 0.",
    )

    def __init__(self, pending: PendingTape, now: datetime, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.season, self.preview = pending.season, pending.preview or {}
        season, self.uses = self.season, uses_of(self.season)
        if self.preview and utc_date(self.preview["first_ts"]) == utc_date(self.preview["last_ts"]):
            self.uses.pop(SPLIT, None)  # a tape is split at a midnight, and this one has none
        use: Any = self.fields["use"]
        use.choices, use.initial = list(self.uses.items()), next(iter(self.uses), Stage.LIVE)
        can_be_hidden = not self.preview.get("guessable")
        try:
            require_secrecy(season, use.initial, Footprint.of_pending(pending), now)
        except Refused as refusal:
            use.help_text, can_be_hidden = escape(refusal), False
        if not can_be_hidden and Stage.FEEDBACK in self.uses:
            use.initial = Stage.FEEDBACK
        decides = Stage.LIVE in self.uses and bool(self.preview)
        self.warning = shortfall(season, self.preview["dates"]) if decides else ""
        needed: Any = self.fields["min_trading_days"]
        needed.initial = season.rules.min_trading_days
        needed.validators.append(MaxValueValidator(needed.initial))
        if decides:
            middle = (self.preview["first_ts"] + self.preview["last_ts"]) // 2 + DAY // 2
            self.initial["split_on"] = utc_date(middle)
            self.fields["split_on"].help_text = self._hidden_days(middle)
        is_relied_on = season.is_frozen(now) and season.entries.filter(is_baseline=False).exists()
        is_uncapped = not (self.preview.get("has_depth", True) or season.rules.unknown_depth)
        offered = {
            "use": season.feed_traits.takes_feedback_tape,
            "split_on": SPLIT in self.uses,
            "min_trading_days": decides and (SPLIT in self.uses or self.warning),
            "cap_depth": decides and is_uncapped and not is_relied_on,
        }
        self.fields = {name: field for name, field in self.fields.items() if offered[name]}

    def _hidden_days(self, split_ts: int) -> str:
        first, last = self.preview["first_ts"], self.preview["last_ts"]
        needed, days = self.season.rules.min_trading_days, days_of(split_ts, last)
        text = f"From {utc_date(split_ts)}, the hidden part has {days} day{pluralize(days)}."
        if days >= needed:
            return text
        latest = last - (needed - 1) * DAY
        earlier = (
            f"split on {utc_date(latest)} or before, or "
            if utc_date(latest) > utc_date(first)
            else ""
        )
        return f"{text} A rank needs {needed} trading days, so {earlier}lower that number."

    def choices(self) -> dict[str, Any]:
        """The keyword arguments for `confirm_tape`."""
        given = self.cleaned_data
        use, day = given.get("use") or next(iter(self.uses), Stage.LIVE), given.get("split_on")
        settings = {"unknown_depth": Rules().unknown_depth} if given.get("cap_depth") else {}
        if given.get("min_trading_days") is not None:
            settings["min_trading_days"] = given["min_trading_days"]
        split_ts = int(datetime.combine(day, time(), UTC).timestamp()) if day else None
        return {
            "use": use,
            "split_ts": split_ts,
            "settings": {} if use == Stage.FEEDBACK else settings,
        }
