from django import forms

from submissions.entries import NAME_LENGTH


class AttestationForm(forms.Form):
    adult = forms.BooleanField(label="I am 18 or over.")
    own_work = forms.BooleanField(
        label="The bot is our own work, not a thin wrapper on a signal service."
    )


class EntryForm(AttestationForm):
    name = forms.CharField(
        label="Bot name",
        max_length=NAME_LENGTH,
        help_text="Public, and kept across seasons. Use an earlier bot's name to bring it back.",
    )

    field_order = ["name"]


class InvitationForm(forms.Form):
    username = forms.CharField(max_length=150)
