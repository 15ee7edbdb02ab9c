"""All that the site holds about a builder: exporting it, and deleting their account."""

import json
import secrets
from collections.abc import Callable
from datetime import datetime
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import Model, Q, QuerySet

from arena.access import runs_of
from arena.models import Challenge, Mismatch, Run
from arena.runs import withdrawal
from ratings.appeals.models import Appeal, Decision, Payout, PayoutAddress, Seat, Vote
from ratings.models import Revision, Slice
from ratings.renaming import rename_everywhere
from seasons.models import Access, Admission, Announcement
from submissions import teams
from submissions.models import (
    Bot,
    Disqualification,
    Entry,
    Flag,
    Invitation,
    Member,
    Notice,
    Token,
    Version,
)
from zorlek.lib import store
from zorlek.lib.errors import Refused
from zorlek.site.models import Draft, Try

ACCOUNT = ("username", "email", "first_name", "last_name", "date_joined", "last_login")
VERSION = ("sha256", "filename", "note", "received_at", "status", "problems", "warnings", "log")
STANDING = ("board", "status", "rank", "score", "pnl", "rating")
# Notices to other people that begin with the name of whoever acted.
NAMES_THE_ACTOR = (
    r"^(invited|joined|declined|removed|left|withdrawn|payout-address|appeal|unseated):"
)
SOMEONE = "A former user"


def delete(rows: QuerySet) -> None:
    rows.delete()


def keep(rows: QuerySet) -> None:
    """The public record needs these rows. They name only the account, which becomes anonymous."""


class Kind(NamedTuple):
    """One foreign key to a user: what the export has of its rows, and how they are erased."""

    model: type[Model]
    key: str
    fields: str
    erase: Callable[[QuerySet], None]

    def rows(self, user: User) -> QuerySet:
        return QuerySet(self.model).filter(**{self.key: user})


def _anonymise(bots: QuerySet[Bot]) -> None:
    for bot in bots:
        if bot.entries.exists():
            rename_everywhere(bot, f"Anonymous {secrets.token_hex(3)}")
            Bot.objects.filter(pk=bot.pk).update(description="")
        else:
            bot.delete()


KINDS = {
    "addresses": Kind(EmailAddress, "user", "email verified primary", delete),
    "sign_ins": Kind(SocialAccount, "user", "provider uid extra_data", delete),
    "second_factors": Kind(Authenticator, "user", "type created_at", delete),
    "groups": Kind(User.groups.through, "user", "group__name", delete),
    "permissions": Kind(User.user_permissions.through, "user", "permission__codename", delete),
    "tokens": Kind(Token, "user", "name created_at used_at revoked_at", delete),
    "notices": Kind(Notice, "user", "subject body created_at", delete),
    "invitations": Kind(Invitation, "user", "entry__bot__slug created_at", delete),
    "admissions": Kind(Admission, "user", "season__slug admitted_at extended_until", delete),
    "chain_challenges": Kind(Challenge, "user", "address message created_at used_at", delete),
    "drafts": Kind(Draft, "user", "season__slug source packages started_at", delete),
    "tries": Kind(Try, "user", "season__slug created_at result", delete),
    "bots": Kind(Bot, "owner", "name slug description created_at", _anonymise),
    # `delete_account` first leaves open teams, and erases what only this person wrote in uploads.
    "teams": Kind(Member, "user", "season__slug entry__bot__slug seat attested_at", keep),
    "uploads": Kind(Version, "uploaded_by", "entry__season__slug sha256 received_at", keep),
    "payout_addresses": Kind(PayoutAddress, "set_by", "address set_at", keep),
    "appeals": Kind(Appeal, "filed_by", "id entry__bot__slug grounds", keep),
    "panels": Kind(Seat, "user", "appeal place seated_at replaced_at", keep),
    "votes": Kind(Vote, "user", "appeal uphold reason", keep),
    # What they did as a maintainer.
    "seated": Kind(Seat, "seated_by", "appeal place seated_at", keep),
    "decisions": Kind(Decision, "by", "kind reason decided_at", keep),
    "flags": Kind(Flag, "decided_by", "status decision decided_at", keep),
    "disqualified": Kind(Disqualification, "decided_by", "sentence created_at", keep),
    "reinstated": Kind(Disqualification, "reinstated_by", "reinstated_because reinstated_at", keep),
    "payments": Kind(Payout, "recorded_by", "tx_hash recorded_at", keep),
    "mismatches": Kind(Mismatch, "adopted_by", "round closed_at", keep),
    "announcements": Kind(Announcement, "by", "title body created_at", keep),
    "accesses": Kind(Access, "user", "season__slug kind at", keep),
    "admin_history": Kind(LogEntry, "user", "action_time change_message", keep),
}


def export(user: User, file: IO[bytes], now: datetime) -> None:
    """Write a zip of account.json, and of each entry's packages and logs."""
    versions = _versions_of(user)
    theirs = Q(members__user=user) | Q(bot__owner=user, withdrawn_at__isnull=False)
    entries = Entry.objects.filter(theirs | Q(versions__in=versions)).distinct()
    entries = entries.select_related("season", "bot").order_by("pk")
    document = {name: getattr(user, name) for name in ACCOUNT}
    for name, kind in KINDS.items():
        document[name] = list(kind.rows(user).values(*kind.fields.split()))
    document["entries"] = [_entry(entry, versions) for entry in entries]
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        text = json.dumps(document, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
        archive.writestr("account.json", text)
        for entry in entries:
            folder, own = f"{entry.season.slug}/{entry.bot.slug}", versions.filter(entry=entry)
            for digest, package in own.values_list("sha256", "package"):
                archive.writestr(f"{folder}/{digest[:12]}.zip", store.get(package))
            for run in runs_of(entry.season, now).filter(version__in=own).exclude(log=""):
                archive.writestr(f"{folder}/run-{run.pk}.log", run.log)


def _versions_of(user: User) -> QuerySet[Version]:
    """Their teams' versions, and their own uploads to entries that they withdrew or left."""
    return Version.objects.filter(
        Q(entry__in=user.memberships.values("entry")) | Q(uploaded_by=user)
    )


def _entry(entry: Entry, versions: QuerySet[Version]) -> dict[str, Any]:
    current = entry.standings.filter(revision__in=Revision.objects.current(), slice=Slice.SEASON)
    return {
        "season": entry.season.slug,
        "bot": entry.bot.slug,
        "address": entry.address,
        "entered_at": entry.created_at,
        "withdrawn_at": entry.withdrawn_at,
        "team": list(entry.members.values_list("user__username", flat=True)),
        "versions": list(versions.filter(entry=entry).values(*VERSION)),
        "standings": list(current.values(*STANDING)),
    }


@transaction.atomic
def delete_account(user: User, now: datetime) -> None:
    """Results stay under an anonymous name, so the row remains with nothing personal in it."""
    if user.is_staff:
        raise Refused("A maintainer's account cannot be deleted. Have your staff status removed.")
    _erase_uploads(user)
    for bot in user.bots.all():
        _transfer_to_team_mate(bot, user)
    for member in user.memberships.select_related("entry__season", "entry__bot"):
        _leave_entry(member, now)
    for kind in KINDS.values():
        kind.erase(kind.rows(user))
    _erase_from_notices(user.username)
    user.username = f"deleted-{secrets.token_hex(4)}"
    user.email = user.first_name = user.last_name = ""
    user.is_active, user.last_login = False, None
    user.set_unusable_password()
    user.save()
    edits = LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk))
    edits.update(object_repr=user.username)


def _erase_uploads(user: User) -> None:
    """Their notes, file names and logs, in each entry that nobody else is still in."""
    shared = Member.objects.filter(user__is_active=True).exclude(user=user).values("entry")
    alone = _versions_of(user).exclude(entry__in=shared)
    Run.objects.filter(version__in=alone).update(log="", plots={}, rejection_examples={})
    alone.update(filename="", note="", log="")


def _erase_from_notices(username: str) -> None:
    for field in ("subject", "body"):
        naming = Notice.objects.filter(
            key__regex=NAMES_THE_ACTOR, **{f"{field}__startswith": f"{username} "}
        )
        for pk, text in naming.values_list("pk", field):
            if text.startswith(username):  # SQLite ignores case
                erased = SOMEONE + text.removeprefix(username)
                naming.filter(pk=pk).update(
                    **{field: erased[: 200 if field == "subject" else None]}
                )


def _transfer_to_team_mate(bot: Bot, user: User) -> None:
    """A bot with a team mate is theirs too, and keeps its name."""
    mates = Member.objects.filter(entry__bot=bot, user__is_active=True).exclude(user=user)
    if heir := mates.order_by("-entry__created_at", "seat").first():
        Bot.objects.filter(pk=bot.pk).update(owner=heir.user)


def _leave_entry(member: Member, now: datetime) -> None:
    entry = member.entry
    if entry.members.filter(user__is_active=True).count() > 1:
        if now < entry.season.closes:
            teams.vacate(member, now)
    elif member.seat == 1 and not withdrawal.refusal(entry, now):
        withdrawal.withdraw(entry, member.user, now)
