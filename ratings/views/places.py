"""A bot's place on a board: its rank or, while it has none, where its figure puts it."""

from collections import defaultdict
from collections.abc import Iterable

from ratings.models import Standing

Places = dict[str, dict[str, int]]  # by board, then by the entry's id as a string, for JSON


def places_of(rows: Iterable[Standing]) -> Places:
    """`rows` are in board order, from the top."""
    places: Places = defaultdict(dict)
    for row in rows:
        if row.status not in Standing.NOT_COMPETING:
            board = places[row.board]
            board[str(row.entry_id)] = row.rank or len(board) + 1
    return dict(places)


def places_gained(row: Standing, before: Places, now: Places) -> int | None:
    was, place = (each.get(row.board, {}).get(str(row.entry_id)) for each in (before, now))
    return was - place if was and place else None
