from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from arena.access import found, match_for, season_for
from ratings.appeals.hiding import masked
from ratings.models import Match
from ratings.views.matches import Paged, newest_first
from zorlek.site.api.auth import viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug

router = Router(tags=["Matches"])


class Leg(Schema):
    asset: str
    amount: str = Field(description="In whole units, as an exact decimal.")
    mid: str | None = Field(None, description="At settlement, as an exact decimal or fraction.")
    source: str | None = Field(None, description="Where the mid came from.")


class MatchOut(Schema):
    """A trade between two bots, told from the side of `bot`."""

    id: int = Field(alias="pk")
    season: str = Field(alias="season.slug")
    ts: int
    bot: str = Field(alias="entry.bot.slug")
    opponent: str = Field(alias="opponent.bot.slug")
    gave: list[Leg] = Field(alias="trade.gave")
    got: list[Leg] = Field(alias="trade.got")
    gave_value: str = Field(alias="trade.gave_value", description="Exact. Empty with no mid.")
    got_value: str = Field(alias="trade.got_value")
    edge: float | None
    score: float | None = Field(description="1, 0.5 or 0. Null if the match does not count.")
    message: str
    void_reason: str = Field(description="Empty unless it is voided.")

    @staticmethod
    def resolve_void_reason(match: Match) -> str:
        return masked(match.trade.void_reason, match.season_id)

    @staticmethod
    def resolve_message(match: Match) -> str:
        return "" if match.trade.message_hidden else match.trade.message


@router.get("/seasons/{slug}/matches", response=list[MatchOut])
@paginate(Pages)
def list_matches(
    request: HttpRequest, slug: Slug, bot: Slug | None = None, opponent: Slug | None = None
) -> Paged:
    """A season's matches, the newest first: all, one bot's, or those between two."""
    season = season_for(viewer(request), slug)
    entries = [
        found(season.entries.filter(bot__slug=name), f"bot {name!r} in {season}")
        for name in (bot, opponent)
        if name
    ]
    return Paged(newest_first(season, *entries))


@router.get("/matches/{match_id}", response=MatchOut)
def get_match(request: HttpRequest, match_id: Id) -> Match:
    """One match, with the mids that decided it."""
    trade = match_for(viewer(request), match_id)
    return found(Match.objects.filter(trade=trade), f"match {match_id}")
