"""Token authentication and rate limits. Cookies are ignored, so there is no CSRF risk."""

import time
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer
from ninja.throttling import BaseThrottle

from seasons.rules import MINUTE
from submissions import tokens


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.user_of(token.strip(), timezone.now())


token_auth = Token()


def caller(request: HttpRequest) -> User:
    """Whose token it is, in an operation that has `auth=token_auth`."""
    return cast(User, request.auth)  # type: ignore[attr-defined]


def maintainer(request: HttpRequest, permission: str) -> User:
    """The caller, who needs the permission that the admin would ask for."""
    user = caller(request)
    if not (user.is_staff and user.has_perm(permission)):
        raise HttpError(403, "Only a maintainer may do that.")
    return user


class PerMinute(BaseThrottle):
    """A rate limit per user where a token is given, else per IP address.

    ninja's own throttles are not thread-safe: they keep a request's state on a shared object.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        user = getattr(request, "auth", None)
        who = f"user-{user.pk}" if user else self.get_ident(request)
        key = f"api:{int(time.time()) // MINUTE}:{who}"
        count: int = cache.get(key, 0)
        if count >= settings.API_REQUESTS_PER_MINUTE:
            return False
        cache.set(key, count + 1, MINUTE)
        return True

    def wait(self) -> float:
        return MINUTE - int(time.time()) % MINUTE
