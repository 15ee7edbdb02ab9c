"""A season's standings: refreshed while it runs, locked at its close, revised on appeal."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from arena.runs import progress, verdicts
from ratings import matches, periods
from ratings.boards import composite, highlights, pnl, rating
from ratings.boards.ranking import disqualified, entrants_of
from ratings.models import Board, Highlight, Revision, Slice, Standing
from seasons.models import Season
from seasons.rules import DAY
from submissions.models import Entry
from zorlek.lib.errors import Refused


def boards_of(season: Season) -> list[Board]:
    return [Board(name) for name in season.traits.boards]


def latest(season: Season) -> Revision | None:
    return season.revisions.order_by("-number").first()


def rows(revision: Revision, board: str, slice: str = Slice.SEASON) -> QuerySet[Standing]:
    """The ranked in order, then those short of a rank, then the disqualified."""
    return revision.standings.filter(board=board, slice=slice).select_related("entry__bot")


def ranked(revision: Revision, board: str) -> QuerySet[Standing]:
    return rows(revision, board).filter(status=Standing.Status.RANKED)


def of_entry(entry: Entry) -> dict[str, Standing]:
    """The entry's row on each board of the latest revision."""
    current = Revision.objects.current().filter(season=entry.season_id)
    own = entry.standings.filter(revision__in=current, slice=Slice.SEASON).order_by("board")
    return {row.board: row for row in own}


def refresh(season: Season, now: datetime, *, rate: bool = True) -> Revision:
    """Rewrite the open revision from what is stored. A locked one is returned as it is."""
    with _latest_for_update(season, now) as revision:
        if not revision.locked_at:
            matches.judge_trades(season)
            if rate:
                _rate_settled_days(season)
            _write(revision, now)
        return revision


def rate_days(season: Season, now: datetime) -> None:
    """Rate the days that have ended or changed. With none, it changes nothing."""
    with _latest_for_update(season, now) as revision:
        if not revision.locked_at:
            matches.judge_trades(season)
            if _rate_settled_days(season):
                _write(revision, now)


def lock(season: Season, now: datetime) -> Revision:
    """Freeze the standings, which only an appeal then changes. Every run must have finished."""
    with _latest_for_update(season, now) as revision:
        if not revision.locked_at:
            _carry_over(season)
            # There is an earlier one if the tape was replaced.
            _close(revision, now, season.revisions.filter(number=revision.number - 1).first())
        return revision


def revise(season: Season, reason: str, now: datetime) -> Revision:
    """Score a locked season again, as a new revision beside the old ones."""
    if not reason.strip():
        raise Refused("A revision of the standings is public and needs a written reason.")
    with _latest_for_update(season, now) as before:
        if not before.locked_at:
            raise Refused(f"The standings of {season} are not locked, so they update themselves.")
        revision = season.revisions.create(
            number=before.number + 1, reason=reason.strip(), computed_at=now
        )
        _close(revision, now, before)
        return revision


def is_outdated(season: Season) -> bool:
    """Whether a disqualification, reinstatement or voided match follows the locked revision."""
    revision = latest(season)
    if revision is None or not revision.locked_at:
        return False
    out = rows(revision, Board.PNL).filter(status=Standing.Status.DISQUALIFIED)
    changed = dict(out.values_list("entry", "reason")) != disqualified(season)
    return changed or matches.newly_voided(season).exists()


@contextmanager
def _latest_for_update(season: Season, now: datetime) -> Iterator[Revision]:
    """Lock the season in a transaction, and yield its latest revision."""
    with transaction.atomic():
        season.lock_row()
        yield latest(season) or season.revisions.create(number=1, computed_at=now)


def _carry_over(season: Season) -> bool:
    changed = periods.carry_over(season) if Board.RATING in boards_of(season) else set()
    periods.restart(season, changed)
    return bool(changed)


def _rate_settled_days(season: Season) -> bool:
    if Board.RATING not in boards_of(season):
        return False
    carried = _carry_over(season)
    settled = progress.settled_through(season)
    if settled is None:
        return carried
    # A season's last day may end before midnight.
    last_day = settled // DAY if progress.is_complete(season) else (settled + 1) // DAY - 1
    return periods.rate_through(season, last_day) or carried


def _close(revision: Revision, now: datetime, before: Revision | None = None) -> None:
    season = revision.season
    matches.judge_trades(season)
    last_match = season.matches.aggregate(ts=Max("ts"))["ts"]
    if last_match is not None:
        periods.rate_through(season, max(last_match, pnl.last_second(season) or 0) // DAY)
    _write(revision, now)
    revision.changes = _changes(before, revision) if before else []
    revision.locked_at = now
    revision.save()


def _write(revision: Revision, now: datetime) -> None:
    season = revision.season
    is_hidden = season.hides_tape(now)
    if season.has_secret_tape and not is_hidden:
        verdicts.disqualify_stopped(season, now)
    revision.through_ts = None if is_hidden else pnl.last_second(season)
    revision.rated_day = None if is_hidden else periods.last_rated_day(season)
    revision.computed_at, revision.stamp = now, uuid.uuid4()
    end = revision.through_ts or int(now.timestamp())

    entrants = [] if is_hidden else entrants_of(season)
    standings = pnl.build(season, entrants, end)
    if Board.COMPOSITE in boards_of(season):
        standings += composite.build(season, entrants)
    if Board.RATING in boards_of(season):
        standings += rating.build(season, entrants, revision.rated_day)
        matches.flag_farmers(season, entrants, standings, now)
    best = [] if is_hidden else list(highlights.build(season, standings, end))

    for standing in standings:
        standing.revision_id = revision.pk
    for highlight in best:
        highlight.revision_id = revision.pk
    revision.standings.all().delete()
    revision.highlights.all().delete()
    Standing.objects.bulk_create(standings, batch_size=1_000)
    Highlight.objects.bulk_create(best)
    revision.save()


def _changes(before: Revision, after: Revision) -> list[dict[str, Any]]:
    """Each entry whose status, rank or figure differs on a board, in the new order."""
    old, new = _rows(before), _rows(after)
    changes = []
    for key, row in (new | {key: row for key, row in old.items() if key not in new}).items():
        sides = {"before": _side(old.get(key)), "after": _side(new.get(key))}
        if sides["before"] != sides["after"]:
            bot = row.entry.bot
            changes.append({"board": row.board, "bot": bot.slug, "name": bot.name, **sides})
    return changes


def _rows(revision: Revision) -> dict[tuple[str, int], Standing]:
    rows = revision.standings.filter(slice=Slice.SEASON).order_by("board", "position")
    return {(row.board, row.entry_id): row for row in rows.select_related("entry__bot")}


def _side(row: Standing | None) -> dict[str, Any] | None:
    return {"status": row.status, "rank": row.rank, "figure": row.figure} if row else None
