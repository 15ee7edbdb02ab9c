from django import forms

from submissions.forms import EntryForm

VERBATIM = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


class AddressForm(forms.Form):
    address = forms.CharField(
        label="Algorand address",
        max_length=200,
        help_text="The account that your bot trades from. It is shown on its profile.",
        widget=forms.TextInput(VERBATIM),
    )


class SignatureForm(EntryForm):
    signature = forms.CharField(
        max_length=200,
        help_text="The line that the script prints. Never paste your 25 words here.",
        widget=forms.TextInput(VERBATIM),
    )

    field_order = ["signature", "name"]
