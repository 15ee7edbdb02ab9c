"""All that the site holds about a builder: exporting it, and deleting their account."""

import json
import secrets
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet

from arena.access import runs_of
from arena.models import Run
from arena.runs import withdrawal
from ratings.appeals.models import PayoutAddress, Vote
from ratings.models import Revision, Slice
from ratings.renaming import rename_everywhere
from submissions import teams
from submissions.models import Bot, Entry, Member, Version
from zorlek.lib import store
from zorlek.lib.errors import Refused

ACCOUNT = ("username", "email", "first_name", "last_name", "date_joined", "last_login")
VERSION = ("sha256", "filename", "note", "received_at", "status", "problems", "warnings", "log")
STANDING = ("board", "status", "rank", "score", "pnl", "rating")


def export(user: User, file: IO[bytes], now: datetime) -> None:
    """Write a zip of account.json, and of each entry's packages and logs."""
    entries = Entry.objects.filter(members__user=user).select_related("season", "bot")
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        document = _account(user) | {"entries": [_entry(entry) for entry in entries]}
        text = json.dumps(document, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        archive.writestr("account.json", text)
        for entry in entries:
            folder = f"{entry.season.slug}/{entry.bot.slug}"
            for digest, package in entry.versions.values_list("sha256", "package"):
                archive.writestr(f"{folder}/{digest[:12]}.zip", store.get(package))
            for run in runs_of(entry.season, now).filter(entry=entry).exclude(log=""):
                archive.writestr(f"{folder}/run-{run.pk}.log", run.log)


def _account(user: User) -> dict[str, Any]:
    def rows(found: QuerySet, *fields: str) -> list[Any]:
        return list(found.values(*fields))

    return {name: getattr(user, name) for name in ACCOUNT} | {
        "addresses": rows(EmailAddress.objects.filter(user=user), "email", "verified", "primary"),
        "sign_ins": rows(SocialAccount.objects.filter(user=user), "provider", "uid", "extra_data"),
        "second_factors": rows(Authenticator.objects.filter(user=user), "type", "created_at"),
        "tokens": rows(user.tokens.all(), "name", "created_at", "used_at", "revoked_at"),
        "bots": rows(user.bots.all(), "name", "slug", "description", "created_at"),
        "notices": rows(user.notices.all(), "subject", "body", "created_at"),
        "appeals": rows(user.appeals.all(), "id", "entry__bot__slug", "grounds"),
        "votes": rows(Vote.objects.filter(user=user), "appeal", "uphold", "reason"),
        "payout_addresses": rows(PayoutAddress.objects.filter(set_by=user), "address"),
    }


def _entry(entry: Entry) -> dict[str, Any]:
    current = entry.standings.filter(revision__in=Revision.objects.current(), slice=Slice.SEASON)
    return {
        "season": entry.season.slug,
        "bot": entry.bot.slug,
        "address": entry.address,
        "entered_at": entry.created_at,
        "team": list(entry.members.values_list("user__username", flat=True)),
        "versions": list(entry.versions.values(*VERSION)),
        "standings": list(current.values(*STANDING)),
    }


@transaction.atomic
def delete_account(user: User, now: datetime) -> None:
    """Results stay under an anonymous name, so the row remains with nothing personal in it."""
    if user.is_staff:
        raise Refused("A maintainer's account cannot be deleted. Have your staff status removed.")
    for bot in user.bots.all():
        _pass_on(bot, user)
    for member in user.memberships.select_related("entry__season", "entry__bot"):
        _step_out(member, now)
    for bot in user.bots.all():
        _anonymise(bot)
    for model in (EmailAddress, SocialAccount, Authenticator):
        model.objects.filter(user=user).delete()
    for own in (user.tokens, user.notices, user.invitations):
        own.all().delete()
    user.username = f"deleted-{secrets.token_hex(4)}"
    user.email = user.first_name = user.last_name = ""
    user.is_active, user.last_login = False, None
    user.set_unusable_password()
    user.save()
    user.groups.clear()


def _pass_on(bot: Bot, user: User) -> None:
    """A bot with a team mate is theirs too, and keeps its name."""
    mates = Member.objects.filter(entry__bot=bot, user__is_active=True).exclude(user=user)
    if heir := mates.order_by("-entry__created_at", "seat").first():
        Bot.objects.filter(pk=bot.pk).update(owner=heir.user)


def _step_out(member: Member, now: datetime) -> None:
    entry = member.entry
    if entry.members.filter(user__is_active=True).count() > 1:
        if now < entry.season.closes:
            teams.vacate(member, now)
    elif member.seat == 1 and not withdrawal.refusal(entry, now):
        withdrawal.withdraw(entry, member.user, now)


def _anonymise(bot: Bot) -> None:
    if not bot.entries.exists():
        bot.delete()
        return
    rename_everywhere(bot, f"Anonymous {secrets.token_hex(3)}")
    Bot.objects.filter(pk=bot.pk).update(description="")
    Version.objects.filter(entry__bot=bot).update(filename="", note="", log="")
    Run.objects.filter(entry__bot=bot).update(log="", plots={})
