"""Where verifiers, who are not staff, find their appeals and vote."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from ratings.appeals import cases, votes
from ratings.appeals.forms import VoteForm, attempt
from zorlek.errors import Refused
from zorlek.web import signed_in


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
    judged = cases.appeals().filter(seats__user=user, seats__replaced_at=None)
    appeal = get_object_or_404(judged, pk=pk)
    form = VoteForm(request.POST if request.method == "POST" else None)
    context = cases.case(appeal, now)
    try:
        votes.require_voter(appeal, user)
    except Refused as refusal:
        status = 409 if form.is_bound else 200
        return render(request, "appeals/vote.html", context | {"refusal": refusal}, status=status)
    if attempt(form, partial(votes.cast, appeal, user, now=now)):
        messages.success(request, "Your vote is recorded.")
        return redirect(appeal)
    return render(request, "appeals/vote.html", context | {"form": form})
