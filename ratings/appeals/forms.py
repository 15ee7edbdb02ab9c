"""Forms that pages and the admin share. The rules themselves are in the functions they call."""

import re
from typing import Any

from django import forms

from ratings.appeals import filing
from ratings.appeals.models import Remedy
from seasons.models import Season
from submissions.models import Reason
from zorlek.lib.reasons import reason_field


class MatchesField(forms.CharField):
    """Match numbers or the links to their pages, however they are separated."""

    def clean(self, value: Any) -> list[int]:
        numbers = []
        for word in filter(None, re.split(r"[\s,;]+", super().clean(value))):
            match = re.fullmatch(r"(?:\S*/matches/|#)?([0-9]{1,18})/?", word)
            if not match:
                raise forms.ValidationError(f"{word[:40]!r} is not a match's number or link.")
            numbers.append(int(match[1]))
        return numbers


class AppealForm(forms.Form):
    entry: forms.Field = forms.ModelChoiceField(None, label="Bot", empty_label="Choose one")
    remedy = forms.ChoiceField(
        label="What should the panel do?",
        widget=forms.RadioSelect,
        choices=[
            (Remedy.DISQUALIFY, "Disqualify it"),
            (Remedy.REINSTATE, "Reinstate it"),
            (Remedy.CORRECT, "Correct its results"),
        ],
    )
    reason = forms.ChoiceField(
        label="Rule broken",
        help_text="Only to disqualify.",
        choices=[("", "None"), *Reason.choices],
        required=False,
    )
    matches = MatchesField(
        label="Matches to void", help_text="Only to correct: numbers or links.", required=False
    )
    grounds = reason_field("Grounds", "Say what is wrong and where to look. This is public.")

    def __init__(self, season: Season, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        entry: Any = self.fields["entry"]
        entry.queryset = filing.appealable(season)
        entry.label_from_instance = lambda entry: entry.bot.name
        if not season.traits.has_matches:
            del self.fields["matches"]


class VoteForm(forms.Form):
    uphold = forms.TypedChoiceField(
        label="Your vote",
        widget=forms.RadioSelect,
        choices=[("uphold", "Uphold the appeal"), ("dismiss", "Dismiss it")],
        coerce=lambda choice: choice == "uphold",
    )
    reason = reason_field("Your reason", "Published with the decision. A vote cannot be changed.")


class AddressForm(forms.Form):
    text = forms.CharField(
        label="Polygon address",
        max_length=100,
        help_text="Copy it from your wallet, with its mix of capital and small letters.",
        widget=forms.TextInput(attrs={"autocomplete": "off", "spellcheck": "false"}),
    )
