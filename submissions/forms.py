from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from seasons.models import Season
from seasons.profile import site_profile
from submissions.bots import MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH


class AttestationForm(forms.Form):
    adult = forms.BooleanField(label="I am 18 or over.")
    own_work = forms.BooleanField(
        label="The bot is our own work, not a thin wrapper on a signal service."
    )

    def __init__(self, *args: Any, season: Season, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not season.adults_only:
            del self.fields["adult"]
        if site_profile().terms or site_profile().privacy:
            self.fields["own_work"].label = format_html(
                '<span>{} I accept the <a href="{}" target="_blank">terms</a> and the '
                '<a href="{}" target="_blank">privacy notice</a>.</span>',
                self.fields["own_work"].label,
                reverse("terms"),
                reverse("privacy"),
            )


class EntryForm(AttestationForm):
    name = forms.CharField(
        label="Bot name",
        max_length=MAX_NAME_LENGTH,
        help_text="Public, and kept across seasons. Use an earlier bot's name to bring it back.",
    )

    field_order = ["name"]


class InvitationForm(forms.Form):
    username = forms.CharField(max_length=150)


class BotForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, help_text="It can change until the bot has run."
    )
    description = forms.CharField(
        required=False,
        help_text="On its profile and in link previews. "
        f"Up to {MAX_DESCRIPTION_LENGTH} characters.",
        widget=forms.Textarea({"rows": 4, "maxlength": MAX_DESCRIPTION_LENGTH}),
    )
