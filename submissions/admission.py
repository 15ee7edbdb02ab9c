"""Who may enter a season: its join code, its mail domains, and who has seen its secrets."""

from datetime import datetime

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils.crypto import constant_time_compare

from seasons.models import Access, Season
from zorlek.lib.errors import Refused


def require_admitted(season: Season, user: User, *, invited: bool = False) -> None:
    """An invitation from an entrant stands in for the join code."""
    if season.cancelled_at:
        raise Refused(f"{season} is cancelled.")
    if not invited and needs_code(season, user):
        raise Refused(f"{season} needs a join code. Give it on the season's page first.")
    if season.mail_domains and not _has_address_at(season.mail_domains, user):
        raise Refused(
            f"{season} is for people with a confirmed mail address at "
            f"{' or '.join(season.mail_domains)}. You can add one under Account."
        )
    if season.prize_pool and _has_seen_secrets(season, user):
        raise Refused(
            f"You have seen the hidden tape or a bot's source, so you cannot enter {season}, "
            "which has prizes."
        )


def needs_code(season: Season, user: User) -> bool:
    return bool(season.join_code) and not season.admissions.filter(user=user).exists()


def give_code(season: Season, user: User, code: str, now: datetime) -> None:
    if season.join_code and not constant_time_compare(fold(code), fold(season.join_code)):
        raise Refused(f"That is not the join code of {season}.")
    season.admissions.get_or_create(user=user, defaults={"admitted_at": now})


def fold(code: str) -> str:
    """Codes are read off a slide, so case, spaces and dashes do not matter."""
    return "".join(char for char in code.casefold() if char.isalnum())


def _has_address_at(domains: list[str], user: User) -> bool:
    """A subdomain counts too, as in cs.example.edu."""
    confirmed = EmailAddress.objects.filter(user=user, verified=True)
    hosts = (address.email.rpartition("@")[2].lower() for address in confirmed)
    return any(f".{host}".endswith(f".{domain}") for host in hosts for domain in domains)


def _has_seen_secrets(season: Season, user: User) -> bool:
    """The same hidden tape counts wherever it was seen."""
    hidden = season.tapes.filter(stage="live") if season.has_secret_tape else season.tapes.none()
    same_tape = Q(kind=Access.Kind.TAPE, sha256__in=hidden.values("sha256"))
    return Access.objects.filter(Q(season=season) | same_tape, user=user).exists()
