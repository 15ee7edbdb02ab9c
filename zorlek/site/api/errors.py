"""Every failure is JSON with a sentence in `detail`."""

import logging
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, Throttled, ValidationError

from arena.access import Hidden
from arena.algorand.offers.changes import TooMany
from arena.chat import TooSoon
from submissions.uploads import TooManyUploads
from zorlek.lib.errors import InputError, PlatformError, Refused

logger = logging.getLogger(__name__)

STATUSES = {
    MultiPartParserError: 400,
    Hidden: 403,
    Http404: 404,
    Refused: 409,
    InputError: 422,
    TooMany: 429,
    TooManyUploads: 429,
    TooSoon: 429,
}


def failure(status: int, sentence: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"detail": sentence}, status=status, headers=headers)


def handle_errors(api: NinjaAPI) -> None:
    for kind, status in STATUSES.items():
        api.add_exception_handler(kind, partial(_plain, status))
    api.add_exception_handler(AuthenticationError, _unauthenticated)
    api.add_exception_handler(ValidationError, _invalid)
    api.add_exception_handler(Throttled, _throttled)
    api.add_exception_handler(PlatformError, _our_fault)


def _plain(status: int, request: HttpRequest, error: Any) -> HttpResponse:
    return failure(status, str(error))


def _unauthenticated(request: HttpRequest, error: Any) -> HttpResponse:
    sentence = "The token is missing, expired, wrong or revoked. Make one on your dashboard."
    return failure(401, sentence, {"WWW-Authenticate": "Bearer"})


def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    return failure(422, " ".join(f"{each['loc'][-1]}: {each['msg']}." for each in error.errors))


def _throttled(request: HttpRequest, error: Any) -> HttpResponse:
    sentence = f"Too many requests. Try again in {error.wait} seconds."
    return failure(429, sentence, {"Retry-After": str(error.wait)})


def _our_fault(request: HttpRequest, error: Any) -> HttpResponse:
    logger.error("%s %s failed: %s", request.method, request.path, error)
    return failure(503, "The platform could not do that just now. Please try again.")


@csrf_exempt
def no_such_address(request: HttpRequest) -> HttpResponse:
    hint = "Leave off the last slash." if request.path.endswith("/") else "See /api/v1/docs."
    return failure(404, f"The API has no such address. {hint}")
