"""A season's prizes, and a team's payout address."""

from functools import partial

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for
from ratings.appeals import closing
from ratings.appeals.forms import AddressForm
from ratings.appeals.models import Closing
from ratings.appeals.prizes import payouts, split
from submissions.entries import entry_of
from submissions.models import Entry
from zorlek.lib.web import attempt, signed_in


@require_safe
def prizes(request: HttpRequest, slug: str) -> HttpResponse:
    season, now = season_for(request.user, slug), timezone.now()
    context = {
        "season": season,
        "closing": Closing.objects.filter(season=season).first(),
        "holds": closing.holds(season, now),
        "due": season.closes + payouts.DUE_AFTER,
        "payouts": payouts.listed(season),
        "shortfalls": split.shortfalls(season),
        "own_entry": request.user.is_authenticated and entry_of(season, signed_in(request)),
    }
    return render(request, "appeals/prizes.html", context)


@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def payout_address(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    entry = get_object_or_404(Entry, pk=pk, members__user=user, season__prize_pool__gt=0)
    form = AddressForm(request.POST if request.method == "POST" else None)
    if attempt(form, partial(payouts.set_address, entry, user, now=timezone.now())):
        messages.success(request, "The payout address is saved, and your team has been told.")
        return redirect("payout-address", entry.pk)
    history = entry.payout_addresses.select_related("set_by")
    context = {"entry": entry, "form": form, "history": history}
    return render(request, "appeals/address.html", context)
