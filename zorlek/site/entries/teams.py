"""Joining, changing and leaving a team, and withdrawing its entry. Each is safe to send twice."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from arena.runs import withdrawal
from ratings.jobs import refresh_season
from submissions import teams
from submissions.forms import AttestationForm, InvitationForm
from zorlek.lib.errors import Refused
from zorlek.lib.text import printable
from zorlek.lib.web import signed_in
from zorlek.site.entries.access import own_entries, own_entry, reported

NOT_OPEN = "That invitation has already been answered or withdrawn."
NOT_YOURS = "You are not on that team."


@login_required
@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    entry, form = own_entry(request, pk), InvitationForm(request.POST)
    with reported(request, "Invited. They will find it on their dashboard."):
        if not form.is_valid():
            raise Refused("Give the username of the builder to invite.")
        teams.invite(entry, signed_in(request), form.cleaned_data["username"], timezone.now())
    return redirect("entry", pk)


@login_required
@require_POST
def withdraw_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    username = printable(request.POST.get("username", ""))
    with reported(request, "The invitation is withdrawn."):
        teams.withdraw_invitation(own_entry(request, pk), signed_in(request), username)
    return redirect("entry", pk)


@login_required
@require_POST
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = signed_in(request).invitations.filter(pk=pk).first()
    if invitation is None:
        return _back_to_dashboard(request, NOT_OPEN)
    attested = AttestationForm(request.POST, season=invitation.entry.season).is_valid()
    with reported(request, f"You have joined {invitation.entry.bot}."):
        delete_own = "delete_own" in request.POST
        teams.accept(invitation, timezone.now(), attested=attested, delete_own=delete_own)
    return redirect("dashboard")


@login_required
@require_POST
def decline(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = signed_in(request).invitations.filter(pk=pk).first()
    if invitation is None:
        return _back_to_dashboard(request, NOT_OPEN)
    with reported(request, "The invitation is declined."):
        teams.decline(invitation, timezone.now())
    return redirect("dashboard")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    entry = own_entries(request).filter(pk=pk).first()
    if entry is None:
        return _back_to_dashboard(request, NOT_YOURS)
    if request.method != "POST":
        return render(request, "entries/confirm/leave.html", {"entry": entry})
    with reported(request, f"You have left {entry.bot}."):
        teams.leave(entry, signed_in(request), timezone.now())
    return redirect("dashboard")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def remove(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    entry = own_entry(request, pk)
    mate = entry.members.select_related("user").filter(pk=member).first()
    if mate is None:
        messages.info(request, "They are no longer on the team.")
    elif request.method != "POST":
        return render(request, "entries/confirm/remove.html", {"entry": entry, "mate": mate.user})
    else:
        with reported(request, f"{mate.user} is off the team."):
            teams.remove(entry, signed_in(request), mate.user.username, timezone.now())
    return redirect("entry", pk)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def withdraw_entry(request: HttpRequest, pk: int) -> HttpResponse:
    entry, now = own_entries(request).filter(pk=pk).first(), timezone.now()
    if entry is None:
        return _back_to_dashboard(request, NOT_YOURS)
    if request.method != "POST":
        context = {"entry": entry, "is_deleted": withdrawal.is_deleted_on_withdrawal(entry, now)}
        return render(request, "entries/confirm/withdraw.html", context)
    with reported(request, f"{entry.bot} is withdrawn from {entry.season}."):
        withdrawal.withdraw(entry, signed_in(request), now)
        refresh_season(entry.season_id)
    return redirect("dashboard")


def _back_to_dashboard(request: HttpRequest, sentence: str) -> HttpResponse:
    messages.info(request, sentence)
    return redirect("dashboard")
