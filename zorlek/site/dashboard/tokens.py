"""Where a builder makes and revokes tokens."""

from allauth.account.decorators import reauthentication_required
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from submissions import tokens
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in


class TokenForm(forms.Form):
    name = forms.CharField(max_length=tokens.NAME_LENGTH, help_text="Where you will use it.")


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def token_page(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in(request), None
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            # No redirect follows, so that the secret is never stored in a session or a cookie.
            _, secret = tokens.issue(user, form.cleaned_data["name"], timezone.now())
            form = TokenForm()
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context = {
        "form": form,
        "secret": secret,
        "tokens": tokens.live_tokens(user),
        "site_url": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "api/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    own = tokens.live_tokens(signed_in(request))
    if tokens.revoke(own.filter(pk=pk), timezone.now()):
        messages.success(request, "The token is revoked.")
    return redirect("api-tokens")
