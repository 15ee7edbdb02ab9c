"""A team's choice of the version that counts."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from arena.runs.choice import choose, follow_latest
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in
from zorlek.site.entries.access import own_version


@login_required
@require_POST
def choose_version(request: HttpRequest, pk: int) -> HttpResponse:
    version, user, now = own_version(request, pk), signed_in(request), timezone.now()
    try:
        if "latest" in request.POST:
            follow_latest(version.entry, user, now)
            messages.success(request, "Your latest accepted upload counts.")
        else:
            choose(version, user, now)
            messages.success(request, f"Version {version} counts, whatever you upload later.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("entry", version.entry_id)
