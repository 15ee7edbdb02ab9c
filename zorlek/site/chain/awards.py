"""Mint a season's awards as Algorand assets."""

from datetime import datetime

from django.conf import settings

from arena.algorand.issuer import Issuer, Medal
from ratings.models import Award
from submissions.notices import notify_team


def proven_address(award: Award, network: str) -> str:
    """The address that won it or else the latest that its bot has proved on that network."""
    entries = award.entry.bot.entries.exclude(address="").order_by("-created_at")
    candidates = (award.entry, *entries.select_related("season"))
    usable = (each for each in candidates if each.address and each.season.rules.network == network)
    return next((entry.address for entry in usable), "")


def mint(award: Award, winner: str, issuer: Issuer, now: datetime) -> str:
    """Do whichever minting steps are possible now, and return the award's state."""
    medal = _medal(award)
    token = issuer.create(medal)
    key, asset = f"award-token:{token.pk}", f"asset {token.asset_id} on Algorand {token.network}"
    if issuer.deliver(token, medal, winner):
        body = f"It is {asset}, frozen in {token.holder}."
        notify_team(award.entry, f"{key}:held", f"Minted: {award}", body, now)
        return f"asset {token.asset_id} is frozen in {token.holder}"
    body = f"To receive it, opt {winner} in to {asset}. A maintainer then sends it."
    notify_team(award.entry, f"{key}:{winner}", f"Ready to mint: {award}", body, now)
    return f"asset {token.asset_id} waits for {winner} to opt in"


def _medal(award: Award) -> Medal:
    bot, season, title = award.entry.bot, award.entry.season, award.get_kind_display()
    return Medal(
        award=award.pk,
        name=f"Zorlek {title}",
        description=f"{title} in {season}, won by {bot}.",
        art_url=settings.SITE_URL + award.art_url,
        page_url=settings.SITE_URL + award.get_absolute_url(),
        properties={"award": award.kind, "bot": bot.slug, "season": season.slug},
    )
