"""Registering an address: ask for a challenge, then send its signature."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from arena.access import season_by_link
from arena.algorand import registration
from arena.models import Challenge
from submissions.entries import entry_of
from submissions.forms import EntryForm
from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.web import signed_in
from zorlek.site.seasons.joining import admission_refusal

logger = logging.getLogger(__name__)

VERBATIM = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


@require_http_methods(["GET", "HEAD", "POST"])
def register(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_by_link(slug), timezone.now()
    if not season.traits.on_chain:
        return redirect("submit", slug)
    if season.takes_entries(now) and admission_refusal(season, request):
        return redirect("join", slug)
    form = AddressForm(request.POST or None)
    if request.user.is_authenticated and form.is_valid():
        with _errors_on(form, "address"):
            address = form.cleaned_data["address"]
            challenge = registration.challenge(season, signed_in(request), address, now)
            return redirect("chain-sign", slug, challenge.nonce)
    context = {
        "season": season,
        "form": form,
        "entry": entry_of(season, request.user),
        "is_open": season.takes_entries(now),
        "upcoming": now < season.window_opens,
    }
    return render(request, "chain/register.html", context)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign(request: HttpRequest, slug: str, nonce: str) -> HttpResponse:
    user, now = signed_in(request), timezone.now()
    challenge = get_object_or_404(Challenge, season__slug=slug, user=user, nonce=nonce)
    season = challenge.season
    if entry_of(season, user):
        return redirect("chain-register", slug)
    form = SignatureForm(request.POST or None, season=season)
    if form.is_valid():
        with _errors_on(form, "signature"):
            signature, name = form.cleaned_data["signature"], form.cleaned_data["name"]
            entry = registration.register(season, user, nonce, signature, name, now, attested=True)
            messages.success(request, f"{entry.bot} is entered in {season}.")
            return redirect("chain-register", slug)
    usable = challenge.is_usable(now)
    context = {"season": season, "form": form, "challenge": challenge, "usable": usable}
    return render(request, "chain/sign.html", context)


@contextmanager
def _errors_on(form: forms.Form, field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(field, str(error))
    except Refused as error:
        form.add_error(None, str(error))
    except PlatformError as error:
        logger.error("A registration failed: %s", error)
        form.add_error(None, "We could not read the chain just now. Please send this again.")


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
