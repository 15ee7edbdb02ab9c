from datetime import datetime

from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status

from arena.access import found, season_by_link
from arena.algorand import registration
from arena.models import Challenge, Wallet
from zorlek.site.api.auth import caller, token_auth
from zorlek.site.api.params import Slug, entry_or_404
from zorlek.site.seasons.api import EntryIn

router = Router(tags=["Chain"], auth=token_auth)


class AddressIn(Schema):
    address: str = Field(
        max_length=200, description="The Algorand account that the bot trades from."
    )


class ChallengeOut(Schema):
    nonce: str
    address: str
    message: str = Field(description="Sign its UTF-8 bytes with `algosdk.util.sign_bytes`.")
    expires_at: datetime


class RegistrationIn(EntryIn):
    nonce: Slug = Field(description="The challenge's.")
    signature: str = Field(max_length=200, description="In base64.")


class RegistrationOut(Schema):
    entry: int
    bot: str = Field(description="Its slug.")
    address: str
    opening_round: int = Field(description="Its holdings were noted at the end of this round.")


@router.post("/seasons/{slug}/challenges", response={201: ChallengeOut})
def ask_for_a_challenge(request: HttpRequest, slug: Slug, body: AddressIn) -> Status[Challenge]:
    """The text to sign to enter a chain season. It works once, for 15 minutes, and only for you."""
    season = season_by_link(slug)
    return Status(
        201, registration.challenge(season, caller(request), body.address, timezone.now())
    )


@router.post("/seasons/{slug}/registrations", response={201: RegistrationOut})
def register_an_address(
    request: HttpRequest, slug: Slug, body: RegistrationIn
) -> Status[RegistrationOut]:
    """Enter a chain season. The signature must be by the key that signs for the account now."""
    season, user, now = season_by_link(slug), caller(request), timezone.now()
    entry = registration.register(
        season, user, body.nonce, body.signature, body.name, now, attested=body.attests(season)
    )
    return Status(201, _registration(entry.wallet))


@router.get("/seasons/{slug}/registration", response=RegistrationOut)
def get_your_registration(request: HttpRequest, slug: Slug) -> RegistrationOut:
    """The address that you entered in a chain season."""
    entry = entry_or_404(season_by_link(slug), caller(request))
    return _registration(found(Wallet.objects.filter(entry=entry), "address in that entry"))


def _registration(wallet: Wallet) -> RegistrationOut:
    entry = wallet.entry
    return RegistrationOut(
        entry=entry.pk,
        bot=entry.bot.slug,
        address=entry.address,
        opening_round=wallet.opening_round,
    )
