"""Public pages for checking a season: audits, revisions, hashes and bundles."""

from dataclasses import asdict

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for, seasons_for
from ratings import standings
from ratings.appeals import bundles, cases
from ratings.appeals.models import Audit
from seasons.formats import ON_CHAIN
from submissions.models import Entry
from zorlek.lib.errors import Refused
from zorlek.lib.web import attachment, page_of

PER_PAGE = 100


@require_safe
def audits(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(request.user, slug)
    rows = Audit.objects.filter(entry__season=season).select_related("entry__bot", "entry__season")
    page = page_of(request, rows.defer("log"), PER_PAGE)
    return render(request, "appeals/audits.html", {"season": season, "audits": page})


@require_safe
def audit(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    found = get_object_or_404(Audit, pk=pk, entry__season=season_for(request.user, slug))
    context = cases.evidence(found.entry, timezone.now()) | {"audit": found}
    return render(request, "appeals/audit.html", context)


@require_safe
def revisions(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(request.user, slug)
    locked = season.revisions.exclude(locked_at=None).order_by("-number")
    context = {
        "season": season,
        "revisions": page_of(request, locked, 10),
        "boards": standings.boards_of(season),
    }
    return render(request, "appeals/revisions.html", context)


@require_safe
def season_hashes(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(request.user, slug)
    context = {"season": season, "hashes": bundles.published_hashes(season, timezone.now())}
    return render(request, "appeals/hashes.html", context)


@require_safe
def season_hashes_json(request: HttpRequest, slug: str) -> JsonResponse:
    published = bundles.published_hashes(season_for(request.user, slug), timezone.now())
    return JsonResponse(asdict(published), json_dumps_params={"indent": 1})


@require_safe
def entry_bundle(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    on_chain = seasons_for(request.user).filter(format__in=ON_CHAIN)
    entry = get_object_or_404(Entry, pk=pk, season__in=on_chain)
    try:
        pieces = bundles.of_chain_entry(entry)
    except Refused as refusal:
        raise Http404(str(refusal)) from None
    headers = attachment(f"{entry.season.slug}-{entry.bot.slug}.zip", "application/zip")
    return StreamingHttpResponse(pieces, headers=headers | {"X-Robots-Tag": "noindex"})
