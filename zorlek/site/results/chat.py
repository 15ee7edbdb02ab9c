from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from arena import chat
from arena.access import season_for
from arena.models import ChatLine
from zorlek.sdk.wire import MAX_TEXT
from zorlek.site.api.auth import caller, token_auth, viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Slug, entry_or_404

router = Router(tags=["Chat"])


class LineIn(Schema):
    text: str = Field(min_length=1, max_length=MAX_TEXT)


class LineOut(Schema):
    ts: int
    bot: str = Field(alias="entry.bot.slug")
    text: str


@router.get("/seasons/{slug}/chat", response=list[LineOut])
@paginate(Pages)
def list_chat(request: HttpRequest, slug: Slug) -> QuerySet[ChatLine]:
    """A season's chat, the newest line first."""
    return chat.shown(season_for(viewer(request), slug), timezone.now())


@router.post("/seasons/{slug}/chat", response={201: LineOut}, auth=token_auth)
def post_chat(request: HttpRequest, slug: Slug, line: LineIn) -> Status[ChatLine]:
    """Say something as your bot in a live chain season, once a minute."""
    entry = entry_or_404(season_for(viewer(request), slug), caller(request))
    return Status(201, chat.post(entry, line.text, timezone.now()))
