"""An award's art, and its owner's choice of skin."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from arena.access import seasons_for
from ratings.awards import art, grants
from ratings.models import Award
from zorlek.lib.errors import Refused
from zorlek.lib.web import signed_in


@require_safe
@cache_control(private=True, max_age=3_600)
def award_art(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(
        art.award_svg(_award(request, pk)), content_type="image/svg+xml; charset=utf-8"
    )


@require_POST
@login_required
def wear_skin(request: HttpRequest, pk: int) -> HttpResponse:
    award = _award(request, pk)
    try:
        grants.wear(award, signed_in(request))
    except Refused as refusal:
        raise PermissionDenied(str(refusal)) from refusal
    messages.success(request, f"{award.entry.bot} now wears the {award.get_kind_display()} skin.")
    return redirect(award.entry.bot)


def _award(request: HttpRequest, pk: int) -> Award:
    held = Award.objects.filter(revoked_at=None).select_related("entry__bot", "entry__season")
    return get_object_or_404(held, pk=pk, entry__season__in=seasons_for(request.user))
