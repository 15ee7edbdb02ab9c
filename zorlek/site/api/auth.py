"""Only a token signs a request. Cookies do not, so another site cannot forge one."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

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
