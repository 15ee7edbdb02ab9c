"""A season's results as CSV, with one row a person."""

from collections.abc import Iterator
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import Count, Max
from django.forms import model_to_dict

from ratings import feedback, standings
from ratings.models import Board, Standing
from seasons.models import Season
from submissions.entries import TEAM
from submissions.models import Entry
from zorlek.lib import spreadsheet

USER_COLUMNS = ("username", "email", "first_name", "last_name")
COLUMNS = (
    *(*USER_COLUMNS, "bot", "team", "status", "reason"),
    *("rank", "score", "return", "max_drawdown", "trading_days", "pnl", "pnl_rank"),
    *("rating", "rating_rank", "feedback_rank", "feedback_score"),
    *("uploads", "last_upload", "extended_until", "version"),
)


def gradebook(season: Season) -> Iterator[str]:
    """Someone who gave the join code and never entered has a row too."""
    revision = standings.latest(season)
    boards = {
        board: {row.entry_id: row for row in standings.rows(revision, board)} if revision else {}
        for board in Board
    }
    feedback_rows = {row.run.entry_id: row for row in feedback.board(season)}
    entries = season.entries.annotate(
        uploads=Count("versions"), last_upload=Max("versions__received_at")
    ).select_related("bot", "active_version")
    people: dict[User, dict[str, object]] = {
        admission.user: {
            "status": "not entered",
            "extended_until": _timestamp(admission.extended_until),
        }
        for admission in season.admissions.filter(user__is_active=True).select_related("user")
    }
    for entry in entries.defer("active_version__log").prefetch_related(TEAM):
        rows = {board: found.get(entry.pk) for board, found in boards.items()}
        cells = _entry(entry) | _results(rows) | _feedback(feedback_rows.get(entry.pk))
        people |= {member.user: cells for member in entry.members.all()}
    ordered = sorted(people, key=lambda user: user.username.casefold())
    table = (model_to_dict(user, USER_COLUMNS) | people[user] for user in ordered)
    return spreadsheet.lines(COLUMNS, ([row.get(name) for name in COLUMNS] for row in table))


def _entry(entry: Entry) -> dict[str, object]:
    can_trade = entry.active_version or entry.address
    return {
        "bot": entry.bot.name,
        "team": " ".join(member.user.username for member in entry.members.all()),
        "status": "no result yet" if can_trade else "no accepted upload",
        "uploads": entry.uploads,  # type: ignore[attr-defined]
        "last_upload": _timestamp(entry.last_upload),  # type: ignore[attr-defined]
        "extended_until": _timestamp(entry.extended_until),
        "version": entry.active_version.sha256 if entry.active_version else None,
    }


def _results(rows: dict[Board, Standing | None]) -> dict[str, object]:
    cells: dict[str, object] = {}
    if pnl := rows[Board.PNL]:
        cells |= {"pnl": spreadsheet.units(pnl.pnl or 0), "pnl_rank": pnl.rank}
        cells |= {"status": pnl.status, "reason": pnl.reason}
    if rating := rows[Board.RATING]:
        cells |= {"rating": _rounded(rating.rating), "rating_rank": rating.rank}
    if composite := rows[Board.COMPOSITE]:
        cells |= {
            "status": composite.status,
            "rank": composite.rank,
            "score": _rounded(composite.score),
            "return": _rounded(composite.total_return),
            "max_drawdown": _rounded(composite.drawdown),
            "trading_days": composite.progress,
        }
    return cells


def _feedback(row: feedback.Row | None) -> dict[str, object]:
    if row is None or row.score is None:
        return {}
    return {"feedback_rank": row.rank, "feedback_score": _rounded(row.score.total)}


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6)


def _timestamp(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else None
