from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.errors import HttpError
from ninja.orm.fields import TYPES
from ninja.pagination import paginate
from pydantic import create_model

from arena.access import found, season_for
from ratings import standings
from ratings.appeals.hiding import masked
from ratings.models import Board, Revision, Slice, Standing
from ratings.scoring.divisions import DIVISIONS
from ratings.views.columns import exported_fields
from zorlek.site.api.auth import viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, inline_enum

router = Router(tags=["Boards"])

Division = StrEnum("Division", [division.slug for division in DIVISIONS])  # type: ignore[misc]


class CommonFields(Schema):
    bot: str = Field(alias="entry.bot.slug")
    name: str = Field(alias="entry.bot.name")
    status: Annotated[Standing.Status, inline_enum(Standing.Status)]
    rank: int | None = Field(description="Tied bots share one.")
    title: str
    reason: str = Field(description="Why it is disqualified, if it is.")
    progress: int = Field(description="Trading days or matches so far.")
    needed: int = Field(description="How many of them a rank takes.")
    run_id: int | None


def _column_fields() -> Iterator[tuple[str, Any]]:
    """A schema field for each field that the boards' columns declare."""
    for name, column in exported_fields(*Board).items():
        if column.in_api:
            stored: Any = Standing._meta.get_field(name)
            kind = TYPES[stored.get_internal_type()]
            description = column.description or ("In millionths." if column.money else None)
            yield name, (kind | None if stored.null else kind, Field(description=description))


StandingOut = create_model(
    "StandingOut",
    __base__=CommonFields,
    __doc__="The other boards' figures are null.",
    **dict(_column_fields()),
)


class RevisionOut(Schema):
    number: int
    computed_at: datetime
    through_ts: int | None = Field(description="The latest second that it covers.")
    locked_at: datetime | None = Field(description="Null while it still follows the season.")
    reason: str = Field(description="Why it replaced the one before.")

    @staticmethod
    def resolve_reason(revision: Revision) -> str:
        return masked(revision.reason, revision.season_id)


@router.get("/seasons/{slug}/boards/{board}", response=list[StandingOut])  # type: ignore[valid-type]
@paginate(Pages)
def list_standings(
    request: HttpRequest,
    slug: Slug,
    board: Board,
    slice: Slice = Slice.SEASON,
    status: Annotated[Standing.Status, inline_enum(Standing.Status)] | None = None,
    division: Division | None = None,
    revision: Id | None = None,
) -> QuerySet[Standing]:
    """A board in order: the ranked, then those short of a rank, then the disqualified.

    Only the PnL board has slices other than the season. The latest revision is the default.
    """
    season = season_for(viewer(request), slug)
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
    return season_for(viewer(request), slug).revisions.defer("changes")
