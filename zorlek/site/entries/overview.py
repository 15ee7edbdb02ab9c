"""A builder's own pages: all of their entries, one entry, and their notices."""

from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.access import seasons_for
from arena.runs import withdrawal
from seasons.models import Admission, Season
from submissions import bots, entries, teams, uploads
from submissions.forms import AttestationForm, BotForm
from submissions.models import Entry
from zorlek.lib.errors import Refused
from zorlek.lib.web import page_of, signed_in
from zorlek.site.entries.access import own_entry
from zorlek.site.entries.progress import UploadProgress
from zorlek.site.entries.results import with_results
from zorlek.site.entries.uploads import UploadForm

LATEST_NOTICES = 6
PER_PAGE = 20


@login_required
@require_safe
@never_cache
def dashboard(request: HttpRequest) -> HttpResponse:
    user, now = signed_in(request), timezone.now()
    own = Entry.objects.filter(members__user=user).select_related("season", "bot", "active_version")
    joined = Season.objects.filter(pk__in=Admission.objects.filter(user=user).values("season"))
    others = (seasons_for(user) | joined).filter(closes__gt=now)
    others = others.exclude(entries__members__user=user)
    invitations = user.invitations.select_related("entry__season", "entry__bot__owner")
    current = [
        UploadProgress(entry, now)
        for entry in own.filter(season__appeals_close__gt=now).order_by("-created_at")
    ]
    context = {
        "current": current,
        "poll_seconds": min(filter(None, (each.poll_seconds for each in current)), default=0),
        "past": own.filter(season__appeals_close__lte=now).order_by("-season__closes"),
        "open_seasons": [season for season in others if entries.may_enter(season, user, now)],
        "invitations": [
            (
                each,
                AttestationForm(season=each.entry.season, auto_id=f"invitation-{each.pk}-%s"),
                teams.entry_in_the_way(each),
            )
            for each in invitations
            if each.entry.season.takes_entries(now)
        ],
        "notices": user.notices.all()[:LATEST_NOTICES],
        "on_a_panel": user.seats.exists(),
    }
    return render(request, "entries/dashboard.html", context)


@login_required
@require_safe
@never_cache
def entry(request: HttpRequest, pk: int) -> HttpResponse:
    entry, now = own_entry(request, pk), timezone.now()
    versions = entry.versions.select_related("uploaded_by").defer("log", "lock")
    page = page_of(request, versions, PER_PAGE)
    rows = with_results(entry, page, now)
    members = list(entry.members.select_related("user"))
    team_may_change = entry.season.takes_entries(now)
    invitations = list(entry.invitations.select_related("user")) if team_may_change else []
    seats = entry.season.rules.max_team_size - len(members) - len(invitations)
    is_founder = entries.is_founder(entry, signed_in(request))
    context = {
        "entry": entry,
        "season": entry.season,
        "progress": UploadProgress(entry, now),
        "versions": page,
        "rows": rows,
        "members": members,
        "invitations": invitations,
        "is_founder": is_founder,
        "may_invite": team_may_change and seats > 0,
        "may_withdraw": is_founder and not withdrawal.refusal(entry, now),
        "form": UploadForm(),
        "takes_uploads": uploads.takes_uploads(entry, now),
        "uploads_close": uploads.uploads_close(entry),
        "team_may_change": team_may_change,
    }
    return render(request, "entries/entry.html", context)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def edit_bot(request: HttpRequest, pk: int) -> HttpResponse:
    entry, user = own_entry(request, pk), signed_in(request)
    bot = entry.bot
    posted = request.POST if request.method == "POST" else None
    form = BotForm(posted, initial={"name": bot.name, "description": bot.description})
    form.fields["name"].disabled = bot.owner_id != user.pk or bots.has_run(bot)
    if form.is_valid():
        try:
            with transaction.atomic():
                bots.describe(bot, user, form.cleaned_data["description"])
                bots.rename(bot, user, form.cleaned_data["name"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("entry", pk)
    return render(request, "entries/bot.html", {"entry": entry, "form": form})


@login_required
@require_safe
@never_cache
def notices(request: HttpRequest) -> HttpResponse:
    page = page_of(request, signed_in(request).notices.all(), PER_PAGE)
    return render(request, "entries/notices.html", {"page": page})


@login_required
@require_POST
def read_notices(request: HttpRequest) -> HttpResponse:
    signed_in(request).notices.filter(read_at=None).update(read_at=timezone.now())
    return redirect("dashboard")
