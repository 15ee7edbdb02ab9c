"""Board pages. A cached page costs an anonymous visitor one query."""

from collections import Counter
from functools import partial
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from arena.access import season_for
from ratings import standings
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring import bootstrap
from ratings.scoring.divisions import BY_SLUG, DIVISIONS, Division
from ratings.views.cache import Page, cached_page, cached_table, is_personal, newest_stamp
from ratings.views.columns import COMPOSITE, PNL, PNL_UNRANKED, Listing
from seasons.models import Season
from submissions.bots import matching
from submissions.models import Bot
from zorlek.lib.web import page_of

PER_PAGE = 50


@require_safe
def board(
    request: HttpRequest, slug: str, listing: Listing, division: str | None = None
) -> HttpResponse:
    if division is not None and division not in BY_SLUG:
        raise Http404("There is no such division.")
    draw = partial(_page, request, slug, listing, BY_SLUG.get(division or ""))
    stamp = None if is_personal(request) else newest_stamp(slug)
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
        shown: Listing = rows["listing"]
        headings = [(each, each.heading(season, rows["period"])) for each in shown.columns]
        extras = {"rules": season.rules, "bootstrap": bootstrap, "headings": headings, **rows}
        return render_to_string(f"ratings/boards/{shown.name}.html", context | extras, request)

    html = cached_table(request.get_full_path(), revision.stamp, table) if revision else table()
    return render_to_string("ratings/board.html", context | {"table": html}, request), 200


def find_revision(request: HttpRequest, slug: str) -> tuple[Season, Revision | None, int]:
    """The season, the revision that ?revision= names or else its latest, and the latest number."""
    season = season_for(request.user, slug)
    stored = season.revisions.defer("changes")
    revisions = {str(revision.number): revision for revision in stored.order_by("-number")}
    wanted = request.GET.get("revision")
    if wanted and wanted not in revisions:
        raise Http404("There is no such revision of the standings.")
    if not revisions:
        return season, None, 0
    newest = next(iter(revisions.values()))
    return season, revisions[wanted] if wanted else newest, newest.number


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

    ranked = by_status[Standing.Status.RANKED]
    waiting = by_status.total() - ranked - by_status[Standing.Status.BASELINE]
    if listing is PNL and waiting and not ranked:
        listing = PNL_UNRANKED  # it may be weeks until the first rank
    rows = chosen_rows(request, everyone, listing, division.slug if division else "")
    # Links to the board's other lists keep the search, the period and the revision.
    kept = {name: request.GET[name] for name in ("q", "slice", "revision") if request.GET.get(name)}
    return {
        "listing": listing,
        "page": page_of(request, rows, PER_PAGE),
        "sort": _chosen_sort(request, listing),
        "query": _search(request),
        "period": period,
        "slices": Slice.choices,
        "ranked": ranked,
        "leader": everyone.filter(rank=1).first() if listing is COMPOSITE else None,
        "waiting": waiting,
        "divisions": [(each, by_division[each.slug]) for each in reversed(DIVISIONS)],
        "keep": f"?{urlencode(kept)}" if kept else "",
    }


def chosen_rows(
    request: HttpRequest, everyone: QuerySet[Standing], listing: Listing, division: str
) -> QuerySet[Standing]:
    """The rows of one list, searched and sorted as the request asks. The CSV has the same."""
    rows = everyone.filter(status__in=listing.statuses).defer("detail")
    if division:
        rows = rows.filter(division=division)
    if query := _search(request):
        bots = Bot.objects.filter(pk__in=everyone.values("entry__bot"))
        rows = rows.filter(entry__bot__in=matching(bots, query))
    return _sorted(rows, listing, _chosen_sort(request, listing))


def _search(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:100]


def _chosen_sort(request: HttpRequest, listing: Listing) -> str:
    sort = request.GET.get("sort", "")
    return sort if sort.removeprefix("-") in listing.sorts else listing.default_sort


def _sorted(rows: QuerySet[Standing], listing: Listing, sort: str) -> QuerySet[Standing]:
    column = F(listing.sorts[sort.removeprefix("-")])
    order = column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True)
    last = Q(status=Standing.Status.DISQUALIFIED)
    return rows.alias(out=last).order_by("out", order, "position")
