from datetime import datetime
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from arena.access import found, season_for
from arena.algorand.offers import changes, listing
from arena.algorand.swaps import MAX_CHARACTERS, Amount
from arena.models import ChainOffer
from submissions.models import Entry
from zorlek.sdk.wire import MAX_TEXT
from zorlek.site.api.auth import caller, token_auth, viewer
from zorlek.site.api.paging import Pages
from zorlek.site.api.params import Id, Slug, entry_or_404

router = Router(tags=["Chain offers"], auth=token_auth)

EncodedTransaction = Annotated[str, Field(max_length=MAX_CHARACTERS)]


class AmountIn(Schema):
    asset: int = Field(ge=0, lt=2**63, description="Its id. 0 is ALGO.")
    amount: int = Field(ge=1, lt=2**64, description="In base units, as a number or as text.")


class CounterIn(Schema):
    give: AmountIn
    want: AmountIn
    ttl: int = Field(60, ge=5, le=3_600, description="Seconds until it expires.")
    message: str = Field("", max_length=MAX_TEXT)

    def legs(self) -> tuple[Amount, Amount]:
        return Amount(self.give.asset, self.give.amount), Amount(self.want.asset, self.want.amount)


class OfferIn(CounterIn):
    to: Slug | None = Field(None, description="A bot's slug. Leave it out to offer to all.")


class AcceptanceIn(Schema):
    group: list[EncodedTransaction] = Field(
        max_length=16,
        description="The maker's transfer, unsigned, then yours, signed. Each is base64 msgpack.",
    )


class AmountOut(Schema):
    asset: int
    amount: str = Field(description="In base units. Text, because JSON would round 64 bits.")


class PartyOut(Schema):
    bot: str = Field(alias="bot.slug")
    address: str


class OfferOut(Schema):
    id: int
    status: str = Field(description="open, accepted, settled, countered, withdrawn or expired.")
    maker: PartyOut
    to: PartyOut | None = Field(description="Null if it is made to all.")
    taker: PartyOut | None
    counters: int | None = Field(alias="counters_id", description="The offer that it answers.")
    give: AmountOut = Field(description="What the maker gives.")
    want: AmountOut
    message: str
    created_at: datetime
    expires_at: datetime
    group: list[str] = Field(description="The half-signed group, shown only to the two parties.")
    settled_round: int | None

    @staticmethod
    def resolve_status(offer: ChainOffer) -> str:
        return offer.status_at(timezone.now())

    @staticmethod
    def resolve_give(offer: ChainOffer) -> dict[str, Any]:
        return {"asset": offer.give_asset, "amount": offer.give_amount}

    @staticmethod
    def resolve_want(offer: ChainOffer) -> dict[str, Any]:
        return {"asset": offer.want_asset, "amount": offer.want_amount}

    @staticmethod
    def resolve_message(offer: ChainOffer) -> str:
        return "" if offer.message_hidden else offer.message

    @staticmethod
    def resolve_group(offer: ChainOffer, context: dict[str, Any]) -> list[str]:
        parties = (offer.maker_id, offer.taker_id)
        return list(offer.group) if context["request"].entry.pk in parties else []


@router.get("/seasons/{slug}/offers", response=list[OfferOut])
@paginate(Pages)
def list_offers(request: HttpRequest, slug: Slug) -> QuerySet[ChainOffer]:
    """Other bots' offers that yours may accept, the newest first."""
    entry = _entry(request, slug)
    return listing.open_to(entry.season, entry, timezone.now())


@router.post("/seasons/{slug}/offers", response={201: OfferOut})
def post_an_offer(request: HttpRequest, slug: Slug, body: OfferIn) -> Status[ChainOffer]:
    """Offer a swap in a live chain season: 20 a minute, with 10 open at once."""
    entry = _entry(request, slug)
    to = None
    if body.to:
        to = found(entry.season.entries.filter(bot__slug=body.to), f"bot {body.to!r} in the season")
    terms = (*body.legs(), body.ttl, timezone.now())
    return Status(201, changes.post(entry, *terms, to=to, message=body.message))


@router.get("/seasons/{slug}/offers/own", response=list[OfferOut])
@paginate(Pages)
def list_own_offers(
    request: HttpRequest, slug: Slug, waiting: bool = False
) -> QuerySet[ChainOffer]:
    """Those that your bot made or took, the newest first. `waiting` keeps the open and accepted."""
    offers = listing.own(_entry(request, slug))
    if waiting:
        return offers.filter(status__in=changes.WAITING, expires_at__gt=timezone.now())
    return offers


@router.get("/seasons/{slug}/offers/{id}", response=OfferOut)
def get_an_offer(request: HttpRequest, slug: Slug, id: Id) -> ChainOffer:
    """One that is made to all, or by or to your bot."""
    return _offer(_entry(request, slug), id)


@router.post("/seasons/{slug}/offers/{id}/counter", response={201: OfferOut})
def counter_an_offer(
    request: HttpRequest, slug: Slug, id: Id, body: CounterIn
) -> Status[ChainOffer]:
    """Make its maker an offer in reply. `give` is what your bot gives."""
    entry = _entry(request, slug)
    terms = (*body.legs(), body.ttl, body.message)
    return Status(201, changes.counter(_offer(entry, id), entry, *terms, timezone.now()))


@router.post("/seasons/{slug}/offers/{id}/accept", response=OfferOut)
def accept_an_offer(request: HttpRequest, slug: Slug, id: Id, body: AcceptanceIn) -> ChainOffer:
    """Pass the maker a group that your bot has signed its half of. The maker signs and sends it."""
    entry = _entry(request, slug)
    changes.accept(_offer(entry, id), entry, body.group, timezone.now())
    return _offer(entry, id)


@router.post("/seasons/{slug}/offers/{id}/withdraw", response=OfferOut)
def withdraw_an_offer(request: HttpRequest, slug: Slug, id: Id) -> ChainOffer:
    """End your own offer, or decline its acceptance."""
    entry = _entry(request, slug)
    changes.withdraw(_offer(entry, id), entry)
    return _offer(entry, id)


def _entry(request: HttpRequest, slug: str) -> Entry:
    """The caller's entry, which is also kept on the request for `OfferOut` to read."""
    entry = entry_or_404(season_for(viewer(request), slug), caller(request))
    request.entry = entry  # type: ignore[attr-defined]
    return entry


def _offer(entry: Entry, pk: int) -> ChainOffer:
    return found(listing.visible_to(entry).filter(pk=pk), f"offer {pk} that this bot can see")
