"""A builder's own pages: all of their entries, one entry, and their notices."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from seasons.models import Season
from submissions import notices as told
from submissions import uploads
from submissions.forms import AttestationForm
from submissions.models import Entry
from zorlek.lib.web import signed_in
from zorlek.site.dashboard.access import own_entry
from zorlek.site.dashboard.progress import Progress
from zorlek.site.dashboard.uploads import UploadForm

LATEST_NOTICES = 6
PER_PAGE = 20


@login_required
@require_safe
@never_cache
def dashboard(request: HttpRequest) -> HttpResponse:
    user, now = signed_in(request), timezone.now()
    own = Entry.objects.filter(members__user=user).select_related("season", "bot", "active_version")
    others = Season.objects.filter(closes__gt=now).exclude(entries__members__user=user)
    invitations = user.invitations.select_related("entry__season", "entry__bot__owner")
    current = [
        Progress(entry, now)
        for entry in own.filter(season__appeals_close__gt=now).order_by("-created_at")
    ]
    context = {
        "current": current,
        "poll_seconds": min(filter(None, (each.poll_seconds for each in current)), default=0),
        "past": own.filter(season__appeals_close__lte=now).order_by("-season__closes"),
        "open_seasons": [season for season in others if season.takes_entries(now)],
        "invitations": [
            (invitation, AttestationForm(auto_id=f"invitation-{invitation.pk}-%s"))
            for invitation in invitations
            if invitation.entry.season.takes_entries(now)
        ],
        "notices": user.notices.all()[:LATEST_NOTICES],
        "on_a_panel": user.seats.exists(),
    }
    return render(request, "dashboard/dashboard.html", context)


@login_required
@require_safe
@never_cache
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    entry, now = own_entry(request, pk), timezone.now()
    versions = entry.versions.select_related("uploaded_by").defer("log", "lock")
    context = {
        "entry": entry,
        "season": entry.season,
        "progress": Progress(entry, now),
        "versions": Paginator(versions, PER_PAGE).get_page(request.GET.get("page")),
        "members": entry.members.select_related("user"),
        "form": UploadForm(),
        "takes_uploads": uploads.takes_uploads(entry, now),
        "uploads_close": uploads.uploads_close(entry),
        "team_may_change": entry.season.takes_entries(now),
    }
    return render(request, "dashboard/entry.html", context)


@login_required
@require_safe
@never_cache
def notices(request: HttpRequest) -> HttpResponse:
    page = Paginator(signed_in(request).notices.all(), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "dashboard/notices.html", {"page": page})


@login_required
@require_POST
def read_notices(request: HttpRequest) -> HttpResponse:
    told.mark_read(signed_in(request), timezone.now())
    return redirect("dashboard")
