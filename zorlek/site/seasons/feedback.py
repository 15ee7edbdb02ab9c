"""The Feedback board, with the final ranks beside it after the close."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.access import season_for
from arena.models import Run
from ratings import feedback, standings
from ratings.models import Board
from seasons.models import Stage
from zorlek.lib.web import page_of

PER_PAGE = 100


@require_safe
def board(request: HttpRequest, slug: str) -> HttpResponse:
    season = season_for(request.user, slug)
    tape = season.tapes.filter(stage=Stage.FEEDBACK).first()
    revision = standings.latest(season) if season.has_closed(timezone.now()) else None
    final = standings.rows(revision, Board.COMPOSITE).defer("detail") if revision else ()
    by_entry = {row.entry_id: row for row in final}
    rows = feedback.board(season)
    pairs = [(row, by_entry.get(row.run.entry_id)) for row in rows]
    context = {
        "season": season,
        "tape": tape,
        "has_final": bool(by_entry),
        "is_running": any(row.run.status in Run.ACTIVE for row in rows),
        "page": page_of(request, pairs, PER_PAGE),
    }
    return render(request, "seasons/feedback.html", context, status=200 if tape else 404)
