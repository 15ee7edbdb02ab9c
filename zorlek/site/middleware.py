"""Limit the size of requests, and require a second factor of maintainers."""

from collections.abc import Callable

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

View = Callable[[HttpRequest], HttpResponse]

TOO_LARGE = "The upload is too large. A bot's zip may be at most 1 MB (1,048,576 bytes)."
# A browser shows no answer until it has sent everything, so up to this much is read and dropped.
DRAINED_BYTES = 32 * 1024 * 1024


def limit_request_size(get_response: View) -> View:
    """Stop an oversized upload before it is stored. Django's own limit ignores files."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            length = int(request.META.get("CONTENT_LENGTH") or 0)
        except ValueError:
            length = 0  # Django reads no more than the stated length, and nothing without one
        if length <= settings.MAX_REQUEST_BYTES or _may_be_a_tape(request):
            return get_response(request)
        while length <= DRAINED_BYTES and request.read(65_536):
            pass
        if request.path_info.startswith("/api/"):
            return JsonResponse({"detail": TOO_LARGE}, status=413)
        return render(request, "413.html", {"sentence": TOO_LARGE}, status=413)

    return middleware


def _may_be_a_tape(request: HttpRequest) -> bool:
    return request.path_info.startswith("/admin/") and request.user.is_staff


def require_second_factor(get_response: View) -> View:
    """A maintainer can disqualify bots and read their source, so a password is not enough."""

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
