"""Pages for a season's appeals and decisions, for filing an appeal, and for verifiers to vote."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for
from ratings.appeals import cases, closing, filing, panels
from ratings.appeals.forms import AppealForm, VoteForm
from ratings.appeals.models import Closing, Decision
from seasons.models import Phase
from zorlek.lib.errors import Refused
from zorlek.lib.web import attempt, page_of, signed_in

PER_PAGE = 50


@require_safe
def appeals(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_for(request.user, slug), timezone.now()
    filed = cases.appeals().filter(entry__season=season).order_by("-pk")
    decisions = Decision.objects.filter(entry__season=season).select_related(
        "entry__bot", "by", "appeal__entry__season"
    )
    context = {
        "season": season,
        "has_closed": now >= season.closes or season.cancelled_at,
        "takes_appeals": season.phase(now) == Phase.CLOSED,
        "closing": Closing.objects.filter(season=season).first(),
        "holds": closing.holds(season, now),
        "appeals": page_of(request, filed, PER_PAGE),
        "decisions": page_of(request, decisions, PER_PAGE, "decisions"),
    }
    return render(request, "appeals/appeals.html", context)


@require_safe
def appeal(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    found = get_object_or_404(cases.appeals(), pk=pk, entry__season=season_for(request.user, slug))
    is_seated = found.current_seats().filter(user=request.user.pk or 0).exists()
    context = cases.case(found, timezone.now()) | {"is_seated": is_seated}
    return render(request, "appeals/appeal.html", context)


@login_required
def file(request: HttpRequest, slug: str) -> HttpResponse:
    now, user = timezone.now(), signed_in(request)
    season = season_for(request.user, slug)
    data = request.POST if request.method == "POST" else None
    form = AppealForm(season, data, initial={"entry": request.GET.get("entry")})
    try:
        filing.require_may_appeal(season, user, now)
    except Refused as refusal:
        context = {"season": season, "refusal": refusal, "grounds": request.POST.get("grounds")}
        return render(request, "appeals/file.html", context, status=409 if data else 200)
    if filed := attempt(form, partial(filing.file_appeal, user=user, now=now)):
        messages.success(request, "Your appeal is filed, and the replay is queued.")
        return redirect(filed)
    return render(request, "appeals/file.html", {"season": season, "form": form})


@login_required
def panel(request: HttpRequest) -> HttpResponse:
    seats = signed_in(request).seats.filter(replaced_at=None)
    seats = seats.select_related(
        "appeal__entry__bot", "appeal__entry__season", "appeal__replay", "vote"
    )
    return render(request, "appeals/panel.html", {"seats": seats.order_by("-appeal")})


@login_required
def vote(request: HttpRequest, pk: int) -> HttpResponse:
    now, user = timezone.now(), signed_in(request)
    appeal = get_object_or_404(cases.appeals().filter(seats__user=user).distinct(), pk=pk)
    form = VoteForm(request.POST if request.method == "POST" else None)
    is_seated = appeal.current_seats().filter(user=user).exists()
    context = cases.case(appeal, now) | {"may_read": is_seated}
    try:
        panels.require_voter(appeal, user)
    except Refused as refusal:
        status = 409 if form.is_bound else 200
        return render(request, "appeals/vote.html", context | {"refusal": refusal}, status=status)
    if attempt(form, partial(panels.cast, appeal, user, now=now)):
        messages.success(request, "Your vote is recorded.")
        return redirect(appeal)
    return render(request, "appeals/vote.html", context | {"form": form})
