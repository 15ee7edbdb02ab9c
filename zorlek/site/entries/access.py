"""Look up a user's own entry or version, and report an action. Outsiders get a 404."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from submissions.models import Entry, Version
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in


def own_entries(request: HttpRequest) -> QuerySet[Entry]:
    return Entry.objects.select_related("season", "bot").filter(members__user=signed_in(request))


def own_entry(request: HttpRequest, pk: int) -> Entry:
    return get_object_or_404(own_entries(request), pk=pk)


def own_version(request: HttpRequest, pk: int) -> Version:
    versions = Version.objects.select_related("entry__season", "entry__bot")
    return get_object_or_404(versions, pk=pk, entry__members__user=signed_in(request))


@contextmanager
def reported(request: HttpRequest, success: str) -> Iterator[None]:
    """Show `success` on the next page, or else why the action was refused."""
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
