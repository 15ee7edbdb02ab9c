"""What the views of every app share."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.http import content_disposition_header

from zorlek.lib.errors import PlatformError, Refused

T = TypeVar("T")


class Forbidden(Refused, PermissionDenied):
    """A refusal because of who asks. If no form catches it, the 403 page says why."""


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def attempt(form: forms.Form, act: Callable[..., T]) -> T | None:
    """Call `act` with a valid form's fields. A refusal becomes an error on the form."""
    if form.is_valid():
        try:
            return act(**form.cleaned_data)
        except (Refused, PlatformError) as refusal:
            form.add_error(None, str(refusal))
    return None


def attachment(name: str, content_type: str) -> dict[str, str]:
    """The headers of a response that is to be saved as a file."""
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Type": content_type, "Content-Disposition": disposition}


def page_of(request: HttpRequest, rows: Any, size: int, parameter: str = "page") -> Page:
    """The page of `rows` that the query string asks for."""
    return Paginator(rows, size).get_page(request.GET.get(parameter))
