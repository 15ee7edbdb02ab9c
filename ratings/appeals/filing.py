"""Filing an appeal, which also queues its replay."""

from collections.abc import Collection
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from arena.access import may_see
from arena.models import Trade
from ratings import standings
from ratings.appeals.models import Appeal, Audit, Remedy
from ratings.models import Standing
from seasons.models import Season
from submissions.models import Disqualification, Entry, Reason
from submissions.notices import notify_maintainers, notify_team
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason

MAX_MATCHES = 1_000


def require_may_appeal(season: Season, user: User, now: datetime) -> None:
    """Refuse unless this person may appeal in this season at this instant."""
    if not season.feed_traits.has_appeals:
        raise Refused("A practice season has no appeals: a backtest repeats any of its results.")
    if season.cancelled_at:
        raise Refused(f"{season} is cancelled, so it has no results to appeal.")
    if season.awaits_tape(now):
        raise Refused(f"{season} is waiting for its tape, so it has no results to appeal yet.")
    if now < season.closes:
        raise Refused(f"Appeals open at the close, {season.closes:%Y-%m-%d %H:%M:%S} UTC.")
    if now >= season.appeals_close:
        raise Refused(f"Appeals closed at {season.appeals_close:%Y-%m-%d %H:%M:%S} UTC.")
    if not (user.bots.exists() or user.memberships.exists()):
        raise Refused("Only a builder, with a bot in this season or any other, may appeal.")
    if not may_see(user, season):
        raise Refused(f"{season} is unlisted, so only its entrants may appeal.")


def appealable(season: Season) -> QuerySet[Entry]:
    """The entries that hold a rank or are disqualified."""
    ranked = Standing.objects.filter(revision=standings.latest(season), rank__isnull=False)
    out = Disqualification.objects.in_force().filter(entry__season=season)
    chosen = Q(pk__in=ranked.values("entry")) | Q(pk__in=out.values("entry"))
    return season.entries.filter(chosen).select_related("bot").order_by("bot__name")


def matches_of(entry: Entry, ids: Collection[int]) -> QuerySet[Trade]:
    """Look up these matches of the entry's, and refuse any that is unknown or voided."""
    if len(ids) > MAX_MATCHES:
        raise Refused(f"Name at most {MAX_MATCHES:,} matches at a time.")
    mine = Q(entry=entry) | Q(counterparty=entry)
    trades = Trade.objects.filter(mine, kind=Trade.Kind.PEER, voided_at=None, pk__in=ids)
    if missing := set(ids) - set(trades.values_list("pk", flat=True)):
        raise Refused(f"Match {min(missing)} is not one of {entry.bot}'s, or is void already.")
    return trades


@transaction.atomic
def file_appeal(
    entry: Entry,
    user: User,
    remedy: str,
    grounds: str,
    now: datetime,
    *,
    reason: str = "",
    matches: Collection[int] = (),
) -> Appeal:
    """`now` is when the request arrived. `reason` is the rule that a bot is said to have broken."""
    season = entry.season
    season.lock_row()
    require_may_appeal(season, user, now)
    _require_remedy(entry, remedy, reason, matches)
    if entry.appeals.filter(filed_by=user, remedy=remedy).exists():
        raise Refused(f"You have already appealed to {remedy} {entry.bot}.")
    appeal = Appeal.objects.create(
        entry=entry,
        filed_by=user,
        filed_at=now,
        remedy=remedy,
        reason=reason if remedy == Remedy.DISQUALIFY else "",
        grounds=require_reason(grounds, "The grounds of an appeal"),
    )
    appeal.matches.set(matches_of(entry, matches))
    Audit.objects.create(entry=entry, appeal=appeal, queued_at=now)

    key, link = f"appeal:{appeal.pk}", appeal.get_absolute_url()
    body = f"{user} asks a panel to {remedy} {entry.bot} in {season}. The run will be replayed."
    notify_team(entry, key, f"An appeal concerns {entry.bot}", body, now)
    notify_maintainers(
        f"{key}:panel", f"Appeal {appeal.pk} needs a panel", body, now, link, entry.bot
    )
    return appeal


def _require_remedy(entry: Entry, remedy: str, reason: str, matches: Collection[int]) -> None:
    if remedy not in Remedy.values:
        raise Refused("An appeal asks to disqualify, reinstate or correct.")
    if not appealable(entry.season).filter(pk=entry.pk).exists():
        raise Refused(
            f"{entry.bot} is neither ranked nor disqualified: there is nothing to appeal."
        )
    is_out = entry.is_disqualified()
    if remedy == Remedy.REINSTATE and not is_out:
        raise Refused(f"{entry.bot} is not disqualified.")
    if remedy == Remedy.DISQUALIFY and is_out:
        raise Refused(f"{entry.bot} is disqualified already.")
    if remedy == Remedy.DISQUALIFY and reason not in Reason.values:
        raise Refused("Name the rule that the bot broke.")
    if matches and remedy != Remedy.CORRECT:
        raise Refused("Only an appeal to correct can void matches.")
