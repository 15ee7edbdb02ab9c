"""What the views of every app share."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.http import content_disposition_header

from zorlek.lib.errors import Refused


class Forbidden(Refused, PermissionDenied):
    """A refusal because of who asks. If no form catches it, the 403 page says why."""


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def attachment(name: str, content_type: str) -> dict[str, str]:
    """The headers of a response that is to be saved as a file."""
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Type": content_type, "Content-Disposition": disposition}
