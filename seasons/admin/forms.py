"""A season's settings as one field each, checked by the same parser that the engine uses."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone

from seasons.models import Season, default_split
from seasons.presets import CALENDAR, PRESETS
from seasons.rules import Rules, Setting
from zorlek.lib.errors import InputError

RULE_NAMES = list(Rules.settings())
LAST_YEAR = 9000  # leaves room for the rest of the calendar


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
    {name: _rule_field(name, setting) for name, setting in Rules.settings().items()},
)


class SeasonForm(RuleFields, forms.ModelForm):
    """Edits a season before its window opens, while everything may change."""

    prize_split = SplitField(required=False, help_text="Percent for each place, first to last.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial |= self.instance.rules.to_json()

    def clean(self) -> dict[str, Any]:
        self._apply_rules(self.instance.settings)
        check_calendar(self)
        super().clean()
        return self.cleaned_data

    def _apply_rules(self, base: dict[str, Any]) -> None:
        given = {name: text for name in RULE_NAMES if (text := self.cleaned_data.get(name))}
        for name, text in given.items():
            try:
                base = Rules.parse(base | {name: text}).to_json()
            except InputError as error:
                self.add_error(name, str(error))
        self.instance.settings = base


class FrozenSeasonForm(forms.ModelForm):
    """Edits the fields that may still change once the window has opened."""

    def clean(self) -> dict[str, Any] | None:
        check_calendar(self)
        now = timezone.now()
        for name in set(CALENDAR) & set(self.changed_data) & set(self.cleaned_data):
            if self.cleaned_data[name] <= now:
                self.add_error(
                    name, "Builders are relying on this date, so it cannot move into the past."
                )
        return super().clean()


class NewSeasonForm(SeasonForm):
    """Whatever is left blank comes from the preset."""

    preset = forms.ChoiceField(
        choices=[(name, preset.label) for name, preset in PRESETS.items()],
        widget=forms.RadioSelect,
        initial="practice",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in CALENDAR:
            self.fields[name].required = False
        self.fields[
            "window_opens"
        ].help_text = "In UTC; blank means now. From then on the settings and prizes cannot change."
        for name, default in Rules().to_json().items():
            self.fields[name].help_text += f" Usually {default}."

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("window_opens") and given["window_opens"].year > LAST_YEAR:
            self.add_error("window_opens", "That is too far ahead.")
        if preset := PRESETS.get(given.get("preset", "")):
            opens = given.get("window_opens") or timezone.now().replace(second=0, microsecond=0)
            season = preset.season(
                opens, **{name: given[name] for name in CALENDAR if given.get(name)}
            )
            given |= {name: getattr(season, name) for name in CALENDAR if name not in self.errors}
            for name in ("format", "feed", "settings", *CALENDAR):
                setattr(self.instance, name, getattr(season, name))
        return super().clean()


def check_calendar(form: forms.ModelForm) -> None:
    """Give a readable error for dates that the database's constraints would refuse."""
    if any(name in form.errors for name in (*CALENDAR, "preset", "format", "feed", "prize_pool")):
        return
    names = (*CALENDAR, "format", "feed", "prize_pool")
    season = Season(**{n: form.cleaned_data.get(n, getattr(form.instance, n)) for n in names})
    try:
        season.validate_constraints()
    except forms.ValidationError as error:
        form.add_error(None, error)
    else:
        if season.has_live_feed and season.live_starts == season.closes:
            form.add_error(None, "A live season must close after its live start.")
