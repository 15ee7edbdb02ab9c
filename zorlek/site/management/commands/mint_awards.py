from argparse import ArgumentParser
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone

from arena.algorand.clients.budget import indexer_for
from arena.algorand.clients.service import Declined, Node
from arena.algorand.issuer import Issuer, Medal
from arena.algorand.transactions import read_address
from ratings.models import Award
from seasons.models import Season
from seasons.rules import NETWORKS
from submissions.notices import notify_team
from zorlek.chain.wallet import key_from_environment
from zorlek.lib.commands import PlainErrorsCommand
from zorlek.lib.errors import InputError, Refused

KEY_VARIABLE = "ZORLEK_AWARD_MNEMONIC"


class Command(PlainErrorsCommand):
    help = (
        "Mint a season's awards as frozen one-unit Algorand assets, and send each whose winner has"
        f" opted in. Safe to run again. The issuer's 25 words are read from {KEY_VARIABLE}."
        " Falcon accounts are not supported."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("season", help="The season's slug.")
        parser.add_argument("--network", choices=NETWORKS, help="By default the season's.")
        parser.add_argument(
            "--to",
            action="append",
            default=[],
            metavar="BOT=ADDRESS",
            help="Where a bot's awards go, if not to an address that it has proved.",
        )
        parser.add_argument("--dry-run", action="store_true", help="Only list who would get what.")

    def handle(self, *args: Any, **options: Any) -> None:
        season = Season.objects.filter(slug=options["season"]).first()
        if season is None:
            raise CommandError(f"There is no season {options['season']!r}.")
        network = options["network"] or season.rules.network
        awards = Award.objects.filter(entry__season=season, revoked_at=None).order_by("pk")
        if not awards:
            raise CommandError(f"{season} has no awards. They are granted when it is final.")
        named = _named(options["to"], {award.entry.bot.slug for award in awards})
        winners = {
            award: named.get(award.entry.bot.slug) or proven_address(award, network)
            for award in awards
        }
        for award in [award for award, winner in winners.items() if not winner]:
            self.stdout.write(f"{award}: no address; give --to {award.entry.bot.slug}=ADDRESS")
            del winners[award]
        if options["dry_run"]:
            for award, winner in winners.items():
                self.stdout.write(f"{award}: would go to {winner} on {network}")
        else:
            self._mint(winners, network)

    def _mint(self, winners: dict[Award, str], network: str) -> None:
        key, now, failed = key_from_environment(KEY_VARIABLE), timezone.now(), 0
        headers = {"X-Algo-API-Token": settings.ALGORAND_TOKEN} if settings.ALGORAND_TOKEN else {}
        node = Node(settings.ALGORAND_NODES[network], headers)
        with node, indexer_for(network, now) as indexer:
            issuer = Issuer(key, network, node, indexer)
            for award, winner in winners.items():
                try:
                    self.stdout.write(f"{award}: {mint(award, winner, issuer, now)}")
                except (Declined, Refused) as problem:
                    self.stderr.write(f"{award}: {problem}")
                    failed += 1
        if failed:
            raise CommandError(f"{failed} of {len(winners)} awards failed.")


def _named(pairs: Iterable[str], winners: set[str]) -> dict[str, str]:
    named = {}
    for bot, _, address in (pair.partition("=") for pair in pairs):
        if bot not in winners:
            raise InputError(f"No bot with the slug {bot!r} won an award in this season.")
        named[bot] = read_address(address)
    return named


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
