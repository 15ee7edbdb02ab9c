from datetime import datetime
from enum import StrEnum
from typing import Annotated

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.pagination import paginate

from ratings import standings
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring.divisions import DIVISIONS
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, found, listed, season_named

router = Router(tags=["Boards"])

Division = StrEnum("Division", [division.slug for division in DIVISIONS])  # type: ignore[misc]


class StandingOut(Schema):
    """The other boards' figures are null."""

    bot: str = Field(alias="entry.bot.slug")
    name: str = Field(alias="entry.bot.name")
    status: Annotated[Standing.Status, listed(Standing.Status)]
    rank: int | None = Field(description="Tied bots share one.")
    title: str
    reason: str = Field(description="Why it is disqualified, if it is.")
    progress: int = Field(description="Trading days or matches so far.")
    needed: int = Field(description="How many of them a rank takes.")
    run_id: int | None
    score: float | None
    total_return: float | None
    plain_sharpe: float | None
    drawdown: float | None
    win_rate: float | None
    pnl: int | None = Field(description="In millionths.")
    value: int | None = Field(description="In millionths.")
    rating: float | None
    rd: float | None
    volatility: float | None
    change: float | None = Field(description="Of the rating, in the last rated day.")
    division: str
    wins: int | None
    draws: int | None
    losses: int | None


class RevisionOut(Schema):
    number: int
    computed_at: datetime
    through_ts: int | None = Field(description="The latest second that it covers.")
    locked_at: datetime | None = Field(description="Null while it still follows the season.")
    reason: str = Field(description="Why it replaced the one before.")


@router.get("/seasons/{slug}/boards/{board}", response=list[StandingOut])
@paginate(Pages)
def list_standings(
    request: HttpRequest,
    slug: Slug,
    board: Board,
    slice: Slice = Slice.SEASON,
    status: Annotated[Standing.Status, listed(Standing.Status)] | None = None,
    division: Division | None = None,
    revision: Id | None = None,
) -> QuerySet[Standing]:
    """A board in order: the ranked, then those short of a rank, then the disqualified.

    Only the PnL board has slices other than the season. The latest revision is the default.
    """
    season = season_named(slug)
    if board not in standings.boards_of(season):
        raise HttpError(404, f"{season} has no {board.label} board.")
    if slice != Slice.SEASON and board != Board.PNL:
        raise HttpError(404, "Only the PnL board has slices.")
    asked = season.revisions.filter(number=revision or 0)
    shown = found(asked, f"revision {revision}") if revision else standings.latest(season)
    if shown is None:
        return Standing.objects.none()
    rows = standings.rows(shown, board, slice).defer("detail", "spark")
    rows = rows.filter(status=status) if status else rows
    return rows.filter(division=division) if division else rows


@router.get("/seasons/{slug}/revisions", response=list[RevisionOut])
@paginate(Pages)
def list_revisions(request: HttpRequest, slug: Slug) -> QuerySet[Revision]:
    """The revisions of a season's standings, the latest first. Appeals add them."""
    return season_named(slug).revisions.defer("changes")
