"""What one revision of the standings changed."""

from typing import Any

from ratings.models import Revision, Slice, Standing


def between(before: Revision, after: Revision) -> list[dict[str, Any]]:
    """Each entry whose status, rank or figure differs on a board, in the new order."""
    old, new = _rows(before), _rows(after)
    changes = []
    for key, row in (new | {key: row for key, row in old.items() if key not in new}).items():
        was, now = _side(old.get(key)), _side(new.get(key))
        if was != now:
            bot = row.entry.bot
            changes.append(
                {"board": row.board, "bot": bot.slug, "name": bot.name, "before": was, "after": now}
            )
    return changes


def _rows(revision: Revision) -> dict[tuple[str, int], Standing]:
    rows = revision.standings.filter(slice=Slice.SEASON).order_by("board", "position")
    return {(row.board, row.entry_id): row for row in rows.select_related("entry__bot")}


def _side(row: Standing | None) -> dict[str, Any] | None:
    return {"status": row.status, "rank": row.rank, "figure": row.figure} if row else None
