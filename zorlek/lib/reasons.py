"""The written reason that goes on the public record with an appeal or a maintainer's action."""

from django import forms

from zorlek.lib.errors import Refused

MAX_REASON_LENGTH = 5_000


def require_reason(text: str, what: str = "The reason") -> str:
    """Return the text cleaned up, or refuse it if it is empty or too long."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise Refused(f"{what} must be given in writing.")
    if len(text) > MAX_REASON_LENGTH:
        raise Refused(
            f"{what} may have {MAX_REASON_LENGTH:,} characters at most, not {len(text):,}."
        )
    return text


def reason_field(label: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea(attrs={"rows": 5, "maxlength": MAX_REASON_LENGTH})
    return forms.CharField(label=label, help_text=help_text, widget=widget)
