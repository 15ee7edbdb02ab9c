"""One upload: its verdict, its zip, and going back to it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from submissions import uploads
from zorlek import store
from zorlek.errors import Refused
from zorlek.site.dashboard.access import own_version
from zorlek.site.jobs import dispatch
from zorlek.web import attachment, signed_in


@login_required
@require_safe
@never_cache
def version(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    context = {
        "version": version,
        "entry": version.entry,
        "runs": version.runs.select_related("tape").defer("log").order_by("-pk"),
        "takes_uploads": uploads.takes_uploads(version.entry, timezone.now()),
    }
    return render(request, "dashboard/version.html", context)


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    headers = attachment(f"{version.entry.bot.slug}-{version}.zip", "application/zip")
    return HttpResponse(store.get(version.package), headers=headers)


@login_required
@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    version = own_version(request, pk)
    data = store.get(version.package)
    try:
        version = uploads.receive(version.entry, signed_in(request), data, timezone.now())
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        dispatch.version_received(version)
    return redirect("entry", version.entry_id)
