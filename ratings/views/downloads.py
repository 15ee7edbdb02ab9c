"""Boards and matches as CSV."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_safe

from arena.access import season_for
from ratings import standings
from ratings.models import Board, Standing, date_of
from ratings.views.boards import chosen_rows, chosen_slice, find_revision
from ratings.views.columns import LISTINGS, Column, exported_fields
from ratings.views.matches import newest_first
from seasons.rules import DAY
from zorlek.lib import spreadsheet
from zorlek.lib.text import printable
from zorlek.lib.web import attachment

BATCH = 2_000
COMMON = ("rank", "bot", "name", "status", "title", "progress", "needed", "reason")


@require_safe
def board_csv(request: HttpRequest, slug: str, board: str) -> StreamingHttpResponse:
    """Every entry, ranked or not. With ?list=, the rows of that page, as searched and sorted."""
    season, revision, _ = find_revision(request, slug)
    if board not in standings.boards_of(season):
        raise Http404("This season has no such board.")
    period = chosen_slice(request, board)
    everyone = standings.rows(revision, board, period) if revision else Standing.objects.none()
    listings = {each.name: each for each in LISTINGS if each.board == board}
    if listing := listings.get(request.GET.get("list", "")):
        everyone = chosen_rows(
            request, everyone, listing, printable(request.GET.get("division", ""))
        )
    rows = list(everyone.defer("detail"))
    columns = exported_fields(board)
    header = (*COMMON, *(["slice"] if board == Board.PNL else []), *columns)
    name = f"{slug}-{board}-{period}" if board == Board.PNL else f"{slug}-{board}"
    cells = ([_cell(row, field, columns.get(field)) for field in header] for row in rows)
    headers = attachment(f"{name}.csv", "text/csv; charset=utf-8")
    return StreamingHttpResponse(spreadsheet.lines(header, cells), headers=headers)


@require_safe
def matches_csv(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    """The matches that count, as `zorlek rate` reads them."""
    season = season_for(request.user, slug)
    counted = newest_first(season).filter(score__isnull=False).order_by("ts", "pk")
    slugs = season.entries.values_list("pk", "bot__slug")
    bots = {entry: spreadsheet.cell(name) for entry, name in slugs}
    rows = counted.values_list("ts", "entry", "opponent", "score", "edge", "pk").iterator(BATCH)
    date = cache(lambda day: date_of(day).isoformat())

    # Slugs and numbers need no quoting, and a season can have millions of rows.
    def pieces() -> Iterator[str]:
        yield "date,a,b,score_a,edge_a,match\r\n"
        while batch := list(islice(rows, BATCH)):
            yield "".join(
                f"{date(ts // DAY)},{bots[a]},{bots[b]},{score},{edge},{pk}\r\n"
                for ts, a, b, score, edge, pk in batch
            )

    headers = attachment(f"{slug}-matches.csv", "text/csv; charset=utf-8")
    return StreamingHttpResponse(pieces(), headers=headers)


def _cell(row: Standing, field: str, column: Column | None) -> object:
    if field in ("bot", "name"):
        return row.entry.bot.slug if field == "bot" else row.entry.bot.name
    value = getattr(row, field)
    return spreadsheet.units(value) if column and column.money and value is not None else value
