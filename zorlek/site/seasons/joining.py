"""The page that asks for a season's join code, or says why someone may not enter."""

from datetime import datetime

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from arena.access import season_by_link
from seasons.models import Season
from submissions import admission
from submissions.entries import entry_of
from zorlek.lib.errors import Refused
from zorlek.site.rate_limits import RateLimit

MAX_WRONG_CODES, WINDOW_MINUTES = 10, 10


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Join code",
        max_length=100,
        help_text="The season's organiser gives it out.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )


def admission_refusal(season: Season, request: HttpRequest) -> str:
    """Why the visitor is not admitted. Empty if they are, or are signed out or entered."""
    if not isinstance(request.user, User) or entry_of(season, request.user):
        return ""
    try:
        admission.require_admitted(season, request.user)
    except Refused as refusal:
        return str(refusal)
    return ""


def try_code(season: Season, user: User, code: str, now: datetime) -> None:
    """Each guess is counted before it is checked, so parallel guesses cannot pass the limit."""
    guesses = RateLimit(f"join-code-{user.pk}", MAX_WRONG_CODES, now, WINDOW_MINUTES)
    if not guesses.consume():
        raise Refused(f"Too many wrong codes. Try again in {WINDOW_MINUTES} minutes.")
    admission.give_code(season, user, code, now)
    guesses.refund()


@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, slug: str) -> HttpResponse:
    season, user = season_by_link(slug), request.user
    context: dict[str, object] = {"season": season}
    if isinstance(user, User):
        if not (refusal := admission_refusal(season, request)):
            return redirect("submit", slug)
        if season.cancelled_at or not admission.needs_code(season, user):
            return render(request, "seasons/join.html", context | {"refusal": refusal})
        form = CodeForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                try_code(season, user, form.cleaned_data["code"], timezone.now())
            except Refused as wrong:
                form.add_error("code", str(wrong))
            else:
                return redirect("join", slug)
        context["form"] = form
    return render(request, "seasons/join.html", context)
