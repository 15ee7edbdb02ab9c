"""A maintainer can disqualify bots and read their source, so a password is not enough."""

from collections.abc import Callable

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

View = Callable[[HttpRequest], HttpResponse]


def require_second_factor(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if (
            settings.MAINTAINERS_NEED_MFA
            and not request.path_info.startswith("/accounts/")
            and request.user.is_staff
            and not is_mfa_enabled(request.user)
        ):
            messages.warning(request, "Maintainers need a second factor. Set one up to carry on.")
            return redirect("mfa_index")
        return get_response(request)

    return middleware
