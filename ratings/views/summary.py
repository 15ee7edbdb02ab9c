"""What a season's own page shows of its boards."""

from typing import Any

from django.utils import timezone

from arena import chat
from ratings import standings
from ratings.models import Board, Slice, Standing
from ratings.views.matches import newest_first
from seasons.models import Season

LEADERS, MATCHES, CHAT_LINES = 5, 8, 10


def of(season: Season) -> dict[str, Any]:
    revision = standings.latest(season)
    has_matches = Board.RATING in standings.boards_of(season)
    context = {
        "season": season,
        "revision": revision,
        "matches": list(newest_first(season)[:MATCHES]) if has_matches else [],
        "chat": list(chat.shown(season, timezone.now())[:CHAT_LINES]),
    }
    if revision is None:
        return context
    # Until enough bots are ranked, those on their way fill the places, tagged.
    leaders = revision.standings.filter(slice=Slice.SEASON, position__lte=LEADERS).exclude(
        status=Standing.Status.DISQUALIFIED
    )
    rows = list(leaders.select_related("entry__bot").defer("detail"))
    boards = [(b, [row for row in rows if row.board == b]) for b in standings.boards_of(season)]
    highlights = revision.highlights.select_related("entry__bot")
    provisional = standings.rows(revision, Board.RATING).filter(status=Standing.Status.PROVISIONAL)
    return context | {
        "boards": boards if rows else [],
        "highlights": list(highlights),
        "provisional": set(provisional.values_list("entry", flat=True)),
    }
