"""An account's own pages: correct its address, export its data, delete it."""

import tempfile
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.account.decorators import reauthentication_required
from allauth.account.models import EmailAddress
from allauth.account.utils import filter_users_by_email
from allauth.decorators import rate_limit
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in
from zorlek.site.accounts import personal_data


class CorrectionForm(forms.Form):
    username = forms.CharField(widget=forms.TextInput({"autocomplete": "username"}))
    password = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )
    email = forms.EmailField(label="The right address", max_length=254)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        # The adapter counts wrong guesses along with those of the sign-in page.
        user = get_adapter().authenticate(
            self.request, username=given["username"], password=given["password"]
        )
        if user is None:
            raise forms.ValidationError("That username and password do not match.")
        # An account that is in use changes its address behind its second factor.
        if user.last_login or EmailAddress.objects.filter(user=user, verified=True).exists():
            raise forms.ValidationError("This account is in use. Sign in to change its address.")
        return given | {"user": user, "email": given["email"].lower()}


@sensitive_post_parameters("password")
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@rate_limit(action="signup")  # type: ignore[untyped-decorator]
def correct_address(request: HttpRequest) -> HttpResponse:
    """Until its address is confirmed an account cannot sign in, so this asks for its password."""
    if not settings.SENDS_MAIL:
        raise Http404
    form = CorrectionForm(request)
    if not form.is_valid():
        return render(request, "account/correct_address.html", {"form": form})
    user, email = form.cleaned_data["user"], form.cleaned_data["email"]
    if any(other != user for other in filter_users_by_email(email)):
        # As at sign-up, the page does not tell whether an address has an account.
        get_adapter().send_account_already_exists_mail(email)
    else:
        _replace_address(user, email).send_confirmation(request, signup=True)
    messages.success(request, f"Look for our mail at {email}.")
    return redirect("account_email_verification_sent")


@transaction.atomic
def _replace_address(user: User, email: str) -> EmailAddress:
    """Deleting the old address's row also invalidates the link that was mailed to it."""
    EmailAddress.objects.filter(user=user).delete()
    user.email = email
    user.save(update_fields=["email"])
    return EmailAddress.objects.create(user=user, email=email, primary=True)


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
@reauthentication_required  # type: ignore[untyped-decorator]
def your_data(request: HttpRequest) -> HttpResponse:
    user, error = signed_in(request), ""
    if request.method == "POST":
        try:
            if request.POST.get("username", "").strip().casefold() != user.username.casefold():
                raise Refused(f"Type {user.username} to confirm.")
            personal_data.delete_account(user, timezone.now())
        except Refused as refusal:
            error = str(refusal)
        else:
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("home")
    return render(request, "account/your_data.html", {"error": error})


@login_required
@never_cache
@require_POST
def export(request: HttpRequest) -> FileResponse:
    user = signed_in(request)
    file = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    personal_data.export(user, file, timezone.now())
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{user.username}-data.zip")
