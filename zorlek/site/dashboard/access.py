"""Look up a user's own entry or version. Anyone outside the team gets a 404."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from submissions.models import Entry, Version
from zorlek.lib.web import signed_in


def own_entry(request: HttpRequest, pk: int) -> Entry:
    entries = Entry.objects.select_related("season", "bot")
    return get_object_or_404(entries, pk=pk, members__user=signed_in(request))


def own_version(request: HttpRequest, pk: int) -> Version:
    versions = Version.objects.select_related("entry__season", "entry__bot")
    return get_object_or_404(versions, pk=pk, entry__members__user=signed_in(request))
