"""Where a builder makes and revokes tokens."""

from typing import Any

from allauth.account.decorators import reauthentication_required
from allauth.mfa.base.forms import ReauthenticateForm
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from submissions import tokens
from submissions.models import Token
from zorlek.lib.text import is_visible
from zorlek.lib.web import attempt, signed_in


class TokenForm(forms.Form):
    name = forms.CharField(max_length=tokens.MAX_NAME_LENGTH, help_text="Where you will use it.")
    code = forms.CharField(
        label="Second factor's code",
        required=False,
        widget=forms.TextInput({"autocomplete": "one-time-code"}),
        help_text="Only for a maintainer's token, which lasts an hour. It can seat panels, vote, "
        "and release and record payouts.",
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self.user = user
        if not user.is_staff:
            del self.fields["code"]

    def clean_name(self) -> str:
        """Names are unique, which also stops a reloaded page from making a second token."""
        name = " ".join(self.cleaned_data["name"].split())
        if not is_visible(name):
            raise forms.ValidationError("A token's name cannot have invisible characters.")
        if tokens.live_tokens(self.user).filter(name=name).exists():
            raise forms.ValidationError(
                "You have a token of that name. If you did not copy it, revoke it first."
            )
        return name

    def clean_code(self) -> str:
        code: str = self.cleaned_data["code"]
        # A code works once, so do not spend it on a form that is refused anyway.
        if code and not self.errors:
            check = ReauthenticateForm({"code": code}, user=self.user)
            if not check.is_valid():
                raise forms.ValidationError(check.errors["code"])
            check.save()
        return code

    def issue(self, name: str, code: str = "") -> str:
        """Make the token, and return its secret."""
        scope = Token.Scope.MAINTAINER if code else Token.Scope.BUILDER
        return tokens.issue(self.user, name, timezone.now(), scope)[1]


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@reauthentication_required(allow_get=True)  # type: ignore[untyped-decorator]
def token_page(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = TokenForm(request.POST if request.method == "POST" else None, user)
    # No redirect follows, so that the secret is never stored in a session or a cookie.
    if secret := attempt(form, form.issue):
        form = TokenForm(None, user)
    context = {
        "form": form,
        "secret": secret,
        "tokens": tokens.live_tokens(user),
        "site_url": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "account/tokens.html", context)


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    own = tokens.live_tokens(signed_in(request))
    if tokens.revoke(own.filter(pk=pk), timezone.now()):
        messages.success(request, "The token is revoked.")
    return redirect("api-tokens")
