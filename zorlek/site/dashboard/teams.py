from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from submissions import teams
from submissions.forms import AttestationForm, InvitationForm
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in
from zorlek.site.dashboard.access import own_entry


@login_required
@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    entry, form = own_entry(request, pk), InvitationForm(request.POST)
    with _reported(request, "Invited. They will find it on their dashboard."):
        if not form.is_valid():
            raise Refused("Give the username of the builder to invite.")
        teams.invite(entry, signed_in(request), form.cleaned_data["username"], timezone.now())
    return redirect("entry", pk)


@login_required
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    with _reported(request, "The invitation is withdrawn."):
        teams.withdraw_invitation(own_entry(request, pk), signed_in(request))
    return redirect("entry", pk)


@login_required
@require_POST
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    entry = own_entry(request, pk)
    with _reported(request, f"You have left {entry.bot}."):
        teams.leave(entry, signed_in(request), timezone.now())
    return redirect("dashboard")


@login_required
@require_POST
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(signed_in(request).invitations.all(), pk=pk)
    with _reported(request, f"You have joined {invitation.entry.bot}."):
        teams.accept(invitation, timezone.now(), attested=AttestationForm(request.POST).is_valid())
    return redirect("dashboard")


@login_required
@require_POST
def decline(request: HttpRequest, pk: int) -> HttpResponse:
    invitation = get_object_or_404(signed_in(request).invitations.all(), pk=pk)
    with _reported(request, "The invitation is declined."):
        teams.decline(invitation, timezone.now())
    return redirect("dashboard")


@contextmanager
def _reported(request: HttpRequest, success: str) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, success)
