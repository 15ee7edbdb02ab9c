from datetime import datetime
from typing import Annotated

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from arena.access import found
from ratings.models import Award
from submissions.bots import matching
from submissions.models import Bot, Entry
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug, inline_enum
from zorlek.site.seasons.api import EntryOut, entries_with_teams

router = Router(tags=["Bots"])

Search = Annotated[str, Field(max_length=40, pattern=r"^[^\x00]*$")]


class BotOut(Schema):
    slug: str
    name: str
    description: str
    owner: str = Field(alias="owner.username")
    created_at: datetime


class AwardOut(Schema):
    season: str = Field(alias="entry.season.slug")
    kind: Annotated[Award.Kind, inline_enum(Award.Kind)]
    granted_at: datetime


class BotDetail(BotOut):
    entries: list[EntryOut]
    awards: list[AwardOut]

    @staticmethod
    def resolve_entries(bot: Bot) -> QuerySet[Entry]:
        return entries_with_teams().filter(pk__in=bot.entries.public(), season__unlisted=False)

    @staticmethod
    def resolve_awards(bot: Bot) -> QuerySet[Award]:
        held = Award.objects.filter(entry__bot=bot, entry__season__unlisted=False, revoked_at=None)
        return held.select_related("entry__season").order_by("pk")


def _listed() -> QuerySet[Bot]:
    """The bots that have a public entry in a listed season."""
    own = Entry.objects.public().filter(bot=OuterRef("pk"))
    return Bot.objects.filter(Exists(own.filter(season__unlisted=False)))


@router.get("/bots", response=list[BotOut])
@paginate(Pages)
def list_bots(request: HttpRequest, q: Search = "") -> QuerySet[Bot]:
    """Every bot, or those whose name has `q` in it."""
    bots = _listed()
    if q:
        bots = bots.filter(pk__in=matching(bots, q))
    return bots.select_related("owner").order_by("slug")


@router.get("/bots/{slug}", response=BotDetail)
def get_bot(request: HttpRequest, slug: Slug) -> Bot:
    """One bot, with its seasons and awards."""
    return found(_listed().filter(slug=slug), f"bot {slug!r}")
