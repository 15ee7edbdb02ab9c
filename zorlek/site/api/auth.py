"""Token authentication. Cookies are ignored, so there is no CSRF risk."""

from typing import Any, cast

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError, Throttled
from ninja.security import HttpBearer

from arena.access import Viewer
from submissions import models, tokens
from zorlek.site.rate_limits import PerMinute


class Token(HttpBearer):  # OpenAPI names the security scheme after this class
    def __call__(self, request: HttpRequest) -> Any:
        user = super().__call__(request)
        # ninja throttles only the requests that pass authentication.
        if user is None and not (throttle := PerMinute()).allow_request(request):
            raise Throttled(throttle.wait())
        return user

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = tokens.find(token.strip(), timezone.now())
        request.token = found  # type: ignore[attr-defined]
        return found.user if found else None


token_auth = Token()


def caller(request: HttpRequest) -> User:
    """Whose token it is, in an operation that has `auth=token_auth`."""
    return cast(User, request.auth)  # type: ignore[attr-defined]


def viewer(request: HttpRequest) -> Viewer:
    """Whose token it is, if any, in an operation that needs none."""
    known = vars(request)
    if not known.get("auth"):
        known["auth"] = HttpBearer.__call__(token_auth, request) or AnonymousUser()
    return cast(Viewer, known["auth"])


def maintainer(request: HttpRequest, permission: str) -> User:
    """The caller, who needs the permission that the admin would ask for."""
    user = caller(request)
    if not (user.is_staff and user.has_perm(permission)):
        raise HttpError(403, "Only a maintainer may do that.")
    return panel_member(request)


def panel_member(request: HttpRequest) -> User:
    """The caller. A maintainer acts as one only with a token made for that."""
    user = caller(request)
    if user.is_staff and request.token.scope != models.Token.Scope.MAINTAINER:  # type: ignore[attr-defined]
        raise HttpError(403, "That needs a maintainer's token. Make one at /dashboard/tokens/.")
    return user
