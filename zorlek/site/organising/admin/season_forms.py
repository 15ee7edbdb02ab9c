"""The forms for a season. Each setting is a field, checked by the parser that the engine uses."""

import re
from collections.abc import Sequence
from copy import copy
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.validators import validate_domain_name
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from arena.feeds.series import MAX_SERIES, Series, SeriesProjection
from arena.feeds.series_choice import UNCHECKED, SeriesField, projection_of
from arena.tape_store.overlap import recheck
from seasons.discord import endpoint
from seasons.formats import Format
from seasons.models import Season, default_split
from seasons.presets import CALENDAR, PRESETS
from seasons.rules import Rules, Setting, spell
from submissions.admission import fold
from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.site.organising.admin.season_dates import LAST_YEAR, order_error, shifted_calendar

RULE_NAMES = list(Rules.offered())
PRESET_GROUPS = {"Fixed markets, or a tape that you give": False, "Series of short markets": True}
JUST_NOW = timedelta(minutes=15)  # the time it takes to fill the form in


class SplitField(forms.CharField):
    """Percentages as a maintainer types them, stored as basis points."""

    def prepare_value(self, value: object) -> object:
        return split_text(value) if isinstance(value, list) else value

    def clean(self, value: object) -> list[int]:
        words = re.findall(r"[^\s,;%]+", super().clean(value))
        if not words:
            return default_split()
        if not all(re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,2})?", word) for word in words):
            raise forms.ValidationError("Give a percentage for each place, as in 50, 37.5, 12.5.")
        split = [int(Decimal(word) * 100) for word in words]
        if sum(split) != 10_000:
            raise forms.ValidationError(f"These add up to {sum(split) / 100:g}%, not 100%.")
        if split != sorted(split, reverse=True) or not split[-1]:
            raise forms.ValidationError(
                "Each place must get something, and no more than the one above."
            )
        return split


def split_text(split: list[int]) -> str:
    return ", ".join(f"{points / 100:g}" for points in split)


def _rule_field(name: str, setting: Setting) -> forms.Field:
    options: dict[str, Any] = {"label": name, "help_text": f"{setting.meaning}.", "required": False}
    if setting.choices:
        choices = [(str(choice), text) for text, choice in setting.spellings.items()]
        return forms.ChoiceField(choices=choices, **options)
    return forms.CharField(max_length=30, **options)


RuleFields: Any = type(
    "RuleFields",
    (forms.Form,),
    {name: _rule_field(name, setting) for name, setting in Rules.offered().items()},
)


class DomainsField(forms.CharField):
    """Mail domains however they are typed: with or without an @, and with any separator."""

    def prepare_value(self, value: object) -> object:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: object) -> list[str]:
        words = re.findall(r"[^\s,;]+", super().clean(value).lower())
        domains = list(dict.fromkeys(word.rpartition("@")[2].lstrip("*.") for word in words))
        for domain in domains:
            try:
                validate_domain_name(domain)
            except forms.ValidationError:
                raise forms.ValidationError(
                    f"{domain!r} is not a domain, as example.edu is."
                ) from None
        return domains


class BaseSeasonForm(forms.ModelForm):
    """`moved` names the dates that saving will change, including those that follow another."""

    mail_domains = DomainsField(
        required=False,
        max_length=2_000,
        help_text="If set, entrants need a confirmed address at one of them, as in example.edu.",
    )
    moved: Sequence[str] = ()

    def clean_mail_domains(self) -> list[str]:
        domains: list[str] = self.cleaned_data["mail_domains"]
        if domains and domains != self.instance.mail_domains and not settings.SENDS_MAIL:
            raise forms.ValidationError(
                "This site sends no mail, so nobody could confirm an address. Use a join code."
            )
        return domains

    def clean_join_code(self) -> str:
        code: str = self.cleaned_data["join_code"]
        if code and len(fold(code)) < 4:
            raise forms.ValidationError("A join code needs at least 4 letters or digits.")
        return code

    def clean_discord_webhook(self) -> str:
        webhook: str = self.cleaned_data["discord_webhook"]
        try:
            if webhook:
                endpoint(webhook)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return webhook

    def clean_discord_url(self) -> str:
        url: str = self.cleaned_data["discord_url"]
        if "/webhooks/" in url:
            raise forms.ValidationError("This link is public. A webhook goes in the field below.")
        return url

    def clean_prize_pool(self) -> Decimal:
        pool: Decimal = self.cleaned_data["prize_pool"]
        if pool < 0:
            raise forms.ValidationError("A prize pool cannot be negative. For none, give 0.")
        return pool

    def clean(self) -> dict[str, Any]:
        self._set_calendar()
        self._check_prizes()
        super().clean()
        return self.cleaned_data

    def _given_dates(self) -> dict[str, datetime]:
        changed = set(CALENDAR) & set(self.changed_data)
        return {name: self.cleaned_data[name] for name in changed if self.cleaned_data.get(name)}

    def _set_calendar(self) -> None:
        """The instance takes the new dates only if they are in order."""
        season, given = self.instance, self._given_dates()
        for name, moment in given.items():
            if moment.year > LAST_YEAR:
                self.add_error(name, "That is too far ahead.")
        try:
            dates = shifted_calendar(season, given)
        except OverflowError:
            self.add_error(None, "Those dates are too far apart.")
        if any(name in self.errors for name in (*CALENDAR, NON_FIELD_ERRORS)):
            for name in CALENDAR:
                self.cleaned_data.pop(name, None)
            return
        proposed = Season(feed=season.feed, forward=season.forward, **dates)
        self.moved = [name for name in CALENDAR if dates[name] != getattr(season, name)]
        fault = order_error(proposed) or self._date_error(proposed) or self._tape_leak_error(dates)
        if fault:
            name, sentence = fault
            self.add_error(name if name in self.fields else None, sentence)
            dates = {name: getattr(season, name) for name in CALENDAR}
        for name, moment in dates.items():
            setattr(season, name, moment)
            if name in self.cleaned_data:
                self.cleaned_data[name] = moment

    def _date_error(self, proposed: Season) -> tuple[str, str] | None:
        """The field at fault and why, for dates that are in order."""
        return None

    def _tape_leak_error(self, dates: dict[str, datetime]) -> tuple[str, str] | None:
        if not (self.instance.pk and {"window_closes", "closes"} & set(self.moved)):
            return None
        proposed = copy(self.instance)
        vars(proposed).update(dates)
        try:
            recheck(proposed, timezone.now())
        except Refused as refusal:
            return self.moved[0], str(refusal)
        return None

    def _check_prizes(self) -> None:
        season, given = self.instance, self.cleaned_data
        if not given.get("prize_pool"):
            return
        if season.is_practice or season.format != Format.TOURNAMENT:
            self.add_error("prize_pool", "Only a tournament, not a practice one, has cash prizes.")
        elif not given.get("adults_only"):
            self.add_error("adults_only", "A season with prizes is for adults only.")


class SeasonForm(RuleFields, BaseSeasonForm):
    """Edits a season before its window opens, while everything may change."""

    prize_split = SplitField(required=False, help_text="Percent for each place, first to last.")
    confirm_past = forms.BooleanField(required=False, label="Yes, it opens in the past")
    series = SeriesField(
        required=False,
        help_text=f"Up to {MAX_SERIES}. Every market of theirs that ends by the close will enter.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.series_chosen: list[Series] = []
        self.projection: SeriesProjection | None = None
        widget = self.fields["series"].widget
        widget.attrs["data-preview"] = reverse("admin:seasons_season_projection")
        if self.instance.pk:
            widget.attrs["data-preview"] += f"?season={self.instance.pk}"
            self.initial |= self.instance.rules.to_json()
        if not self.data.get("confirm_past"):
            self.fields["confirm_past"].widget = forms.HiddenInput()  # until it is needed

    def clean(self) -> dict[str, Any]:
        self._apply_rules(self.instance.rules)
        self.series_chosen = self.cleaned_data.pop("series", [])
        super().clean()
        if self.is_rolling and "series" not in self.errors:
            self._apply_series()
        return self.cleaned_data

    @property
    def is_rolling(self) -> bool:
        return bool(self.instance.series)

    def _apply_series(self) -> None:
        season, chosen = self.instance, self.series_chosen
        if not chosen:
            self.add_error("series", "A rolling season needs at least one series.")
            return
        try:
            self.projection = projection_of(season, chosen)
        except PlatformError as error:
            self.add_error("series", f"{UNCHECKED} {error}")
            return
        if self.projection.refusal:
            self.add_error("series", self.projection.refusal)
        elif season.chooses_universe:  # other seasons take their series from the tape
            season.series = [series._asdict() for series in chosen]

    def _apply_rules(self, rules: Rules) -> None:
        given = {name: text for name in RULE_NAMES if (text := self.cleaned_data.get(name))}
        for name, text in given.items():
            try:
                rules = rules.changed({name: text})
            except InputError as error:
                self.add_error(name, str(error))
        self.instance.settings = rules.to_json()

    def _date_error(self, proposed: Season) -> tuple[str, str] | None:
        now = timezone.now()
        if proposed.window_opens > now - JUST_NOW or self.cleaned_data.get("confirm_past"):
            return None
        self.fields["confirm_past"].widget = forms.CheckboxInput()
        state = (
            "be over already" if proposed.closes <= now else "open at once, with its terms frozen"
        )
        return "window_opens", (
            f"That was {timesince(proposed.window_opens, now)} ago, so the season would {state}. "
            "Correct the date, or tick the box below."
        )


class FrozenSeasonForm(BaseSeasonForm):
    """Edits the fields that may still change once the window has opened."""

    def _date_error(self, proposed: Season) -> tuple[str, str] | None:
        now = timezone.now()
        for name in self.moved:
            if getattr(proposed, name) <= now:
                return name, "Builders are relying on this date, so it cannot move into the past."
        last = self.instance.last_upload
        if last > self.instance.entries_close and last >= proposed.closes:
            return "closes", f"Closes must be after the last extension, {last:%F %R} UTC."
        return None


class NewSeasonForm(SeasonForm):
    """Whatever is left blank comes from the presets."""

    preset = forms.ChoiceField(
        choices=[
            (group, [(name, each.label) for name, each in PRESETS.items() if each.rolling == rolls])
            for group, rolls in PRESET_GROUPS.items()
        ],
        widget=forms.RadioSelect,
        initial="practice",
    )
    rule_preset = forms.ChoiceField(
        label="Trading rules",
        required=False,
        choices=[
            ("", "Proposed: realistic for a forward or rolling season, and otherwise the rulebook"),
            ("rulebook", "Rulebook: the defaults"),
            ("realistic", "Realistic: a real venue's fees and queues, and a position limit"),
        ],
        widget=forms.RadioSelect,
        initial="",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in CALENDAR:
            self.fields[name].required = False
        opens = self.fields["window_opens"]
        opens.help_text = (
            "In UTC; blank means now. From then on the settings and prizes cannot change."
        )
        defaults = Rules().to_json()
        for name in RULE_NAMES:
            field = self.fields[name]
            field.help_text += f" Usually {spell(defaults[name])}."
            if isinstance(field, forms.ChoiceField):
                field.choices = [("", "The preset's"), *field.choices]  # type: ignore[misc]

    @property
    def is_rolling(self) -> bool:
        return PRESETS[self.cleaned_data.get("preset", "practice")].rolling

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        preset = PRESETS.get(given.get("preset", ""), PRESETS["practice"])
        season = preset.season(timezone.now().replace(second=0, microsecond=0))
        proposed = "realistic" if preset.forward or preset.rolling else "rulebook"
        rules = given.get("rule_preset") or proposed
        if given.get("series") and not preset.rolling:
            self.add_error(
                "series", "Only a rolling preset takes series. Choose one, or no series."
            )
        season.settings = Rules.preset(rules, preset.rules).to_json()
        for name in ("format", "feed", "forward", "settings", *CALENDAR):
            setattr(self.instance, name, getattr(season, name))
        return super().clean()
