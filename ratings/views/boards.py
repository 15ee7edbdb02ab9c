"""Board pages. A cached page costs an anonymous visitor one query."""

from collections import Counter
from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, F, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from ratings import standings
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring import luck
from ratings.scoring.divisions import BY_SLUG, DIVISIONS, Division
from ratings.views.cache import Page, cached_page, cached_table, newest_stamp
from ratings.views.columns import Listing
from seasons.models import Season

PER_PAGE = 50


@require_safe
def board(
    request: HttpRequest, slug: str, listing: Listing, division: str | None = None
) -> HttpResponse:
    if division is not None and division not in BY_SLUG:
        raise Http404("There is no such division.")
    draw = partial(_page, request, slug, listing, BY_SLUG.get(division or ""))
    is_personal = request.user.is_authenticated or "messages" in request.COOKIES
    stamp = None if is_personal else newest_stamp(slug)
    html, status = cached_page(request.get_full_path(), stamp, draw) if stamp else draw()
    return HttpResponse(html, status=status)


def _page(request: HttpRequest, slug: str, listing: Listing, division: Division | None) -> Page:
    season, revision, newest = find_revision(request, slug)
    context = {
        "season": season,
        "listing": listing,
        "revision": revision,
        "newest": newest,
        "division": division,
    }
    if listing.board not in standings.boards_of(season):
        return render_to_string("ratings/no_board.html", context, request), 404

    def table() -> str:
        rows = _table(request, listing, revision, division)
        headings = [(each, each.heading(season, rows["period"])) for each in listing.columns]
        extras = {"rules": season.rules, "luck": luck, "headings": headings, **rows}
        return render_to_string(f"ratings/boards/{listing.name}.html", context | extras, request)

    html = cached_table(request.get_full_path(), revision.stamp, table) if revision else table()
    return render_to_string("ratings/board.html", context | {"table": html}, request), 200


def find_revision(request: HttpRequest, slug: str) -> tuple[Season, Revision | None, int]:
    """The season, the revision that ?revision= names or else its latest, and the latest number."""
    stored = Revision.objects.filter(season__slug=slug).select_related("season").defer("changes")
    revisions = {str(revision.number): revision for revision in stored.order_by("-number")}
    wanted = request.GET.get("revision")
    if wanted and wanted not in revisions:
        raise Http404("There is no such revision of the standings.")
    if not revisions:
        return get_object_or_404(Season, slug=slug), None, 0
    newest = next(iter(revisions.values()))
    return newest.season, revisions[wanted] if wanted else newest, newest.number


def chosen_slice(request: HttpRequest, board: str) -> Slice:
    wanted = request.GET.get("slice")
    return Slice(wanted) if board == Board.PNL and wanted in Slice.values else Slice.SEASON


def _table(
    request: HttpRequest, listing: Listing, revision: Revision | None, division: Division | None
) -> dict[str, Any]:
    period = chosen_slice(request, listing.board)
    everyone = (
        standings.rows(revision, listing.board, period) if revision else Standing.objects.none()
    )
    groups = everyone.order_by().values_list("status", "division").annotate(count=Count("*"))
    by_status: Counter[str] = Counter()
    by_division: Counter[str] = Counter()
    for status, slug, count in groups:
        by_status[status] += count
        by_division[slug] += count if status == Standing.Status.RANKED else 0

    rows = everyone.filter(status__in=listing.statuses).defer("detail")
    if division:
        rows = rows.filter(division=division.slug)
    if query := request.GET.get("q", "").replace("\0", "").strip()[:100]:
        rows = rows.filter(entry__bot__name__icontains=query)
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") not in listing.sorts:
        sort = listing.default_sort
    ranked = by_status[Standing.Status.RANKED]
    return {
        "page": Paginator(_sorted(rows, listing, sort), PER_PAGE).get_page(request.GET.get("page")),
        "sort": sort,
        "query": query,
        "period": period,
        "slices": Slice.choices,
        "ranked": ranked,
        "waiting": by_status.total() - ranked,
        "divisions": [(each, by_division[each.slug]) for each in reversed(DIVISIONS)],
        # Links to the board's other lists stay on the same revision.
        "keep": f"?revision={revision.number}" if revision and request.GET.get("revision") else "",
    }


def _sorted(rows: QuerySet[Standing], listing: Listing, sort: str) -> QuerySet[Standing]:
    column = F(listing.sorts[sort.removeprefix("-")])
    order = column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True)
    last = Q(status=Standing.Status.DISQUALIFIED)
    return rows.alias(out=last).order_by("out", order, "position")
