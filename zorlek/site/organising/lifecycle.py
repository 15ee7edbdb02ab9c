"""Copying, unlisting, cancelling and deleting a season."""

import secrets
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.models import PendingTape, Run
from arena.pending_tapes.changes import discard_tape
from arena.runs import controls
from arena.runs.retirement import discard
from arena.tape_store.attachment import detach_tape
from arena.tape_store.overlap import recheck
from ratings import matches
from ratings.appeals.models import Closing
from ratings.models import Award, Highlight, Standing
from seasons.models import Season
from seasons.presets import CALENDAR
from seasons.rules import Rules
from submissions import baselines, entries
from submissions.conduct import require_maintainer
from submissions.models import Disqualification, Entry, Flag, Version
from submissions.starters import STARTERS
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason

COPIED = (
    *("description", "format", "feed", "forward", "series", "discord_url"),
    *("mail_domains", "unlisted", "adults_only", "prize_pool", "prize_split", "sponsor"),
)
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike


@transaction.atomic
def copy(season: Season, name: str, slug: str, opens: datetime, now: datetime) -> Season:
    """The same terms, calendar and baselines, with a new seed and code, and no tape or webhook."""
    if opens <= now:
        raise Refused("The copy must open in the future, so that you can still change its terms.")
    if Season.objects.filter(slug=slug).exists():
        raise Refused(f"Another season has the slug {slug}.")
    dates = {date: opens + (getattr(season, date) - season.window_opens) for date in CALENDAR}
    code = "".join(secrets.choice(CODE_LETTERS) for _ in range(8)) if season.join_code else ""
    terms = {field: getattr(season, field) for field in COPIED}
    terms["settings"] = Rules.renewed(season.settings).to_json()
    made = Season.objects.create(name=name, slug=slug, join_code=code, **terms, **dates)
    entered = set(season.entries.current().values_list("bot__name", flat=True))
    for starter in STARTERS.values():
        if baselines.name_of(starter) in entered:
            baselines.add(made, starter, now)
    return made


@transaction.atomic
def set_unlisted(season: Season, unlisted: bool, reason: str, by: User, now: datetime) -> None:
    require_maintainer(by, season)
    if not Season.objects.filter(pk=season.pk, unlisted=not unlisted).update(unlisted=unlisted):
        raise Refused(f"{season} is {'unlisted' if unlisted else 'listed'} already.")
    title = "The season is now unlisted" if unlisted else "The season is now public"
    season.put_on_record(title, require_reason(reason), now, by)


@transaction.atomic
def cancel(season: Season, reason: str, by: User, now: datetime) -> None:
    """It takes no more entries, its runs pause, and it gives no prize or award."""
    season.lock_row()
    require_maintainer(by, season)
    reason = require_reason(reason)
    if season.payouts.exclude(tx_hash="").exists():
        raise Refused("A prize has been paid, so the season stands. It can still be unlisted.")
    rows = Season.objects.filter(pk=season.pk, cancelled_at=None)
    runs = Run.objects.filter(tape__season=season)
    paused = list(runs.filter(status=Run.Status.PAUSED).values_list("pk", flat=True))
    if not rows.update(cancelled_at=now, cancelled_because=reason, paused_by_hand=paused):
        raise Refused(f"{season} is cancelled already.")
    controls.pause(runs)
    Award.objects.filter(entry__season=season, revoked_at=None).update(revoked_at=now)
    Closing.objects.filter(season=season).update(finalised_at=None)
    season.put_on_record("The season is cancelled", reason, now, by)


@transaction.atomic
def restore(season: Season, reason: str, by: User, now: datetime) -> None:
    """Undo a cancellation. The runs that it paused resume, and awards return when final."""
    season.lock_row()
    require_maintainer(by, season)
    rows = Season.objects.filter(pk=season.pk, cancelled_at__isnull=False)
    if not rows.update(cancelled_at=None, cancelled_because=""):
        raise Refused(f"{season} is not cancelled.")
    season.refresh_from_db()
    recheck(season, now)  # its tape may have been used again since
    controls.resume(Run.objects.filter(tape__season=season).exclude(pk__in=season.paused_by_hand))
    season.put_on_record("The season is on again", require_reason(reason), now, by)


@transaction.atomic
def remove_baseline(entry: Entry, now: datetime) -> None:
    season = entry.season
    season.lock_row()
    if season.revisions.exclude(locked_at=None).exists() or entry.runs.exclude(desk=None).exists():
        raise Refused(f"{entry.bot} is part of other bots' results now, so it stays.")
    entry.standings.all().delete()
    Highlight.objects.filter(entry=entry).delete()
    discard(entry.runs.all(), "The baseline is removed.", now)
    entries.remove(entry, now)


def why_not_deletable(season: Season) -> str:
    if season.entries.filter(is_baseline=False).exists():
        return f"{season} has entries, so it cannot be deleted. Cancel or unlist it instead."
    if season.revisions.filter(locked_at__isnull=False, standings__isnull=False).exists():
        return f"{season} has locked results, so it cannot be deleted. Cancel or unlist it."
    return ""


@transaction.atomic
def delete(season: Season, now: datetime) -> None:
    season.lock_row()
    if refusal := why_not_deletable(season):
        raise Refused(refusal)
    for rows in (Standing.objects, Highlight.objects):
        rows.filter(revision__season=season).delete()
    matches.forget(season)
    discard(Run.objects.filter(tape__season=season), "The season is deleted.", now)
    season.entries.update(active_version=None)
    for model in (Version, Flag, Disqualification):
        model.objects.filter(entry__season=season).delete()
    season.entries.all().delete()
    for pending in PendingTape.objects.filter(season=season):
        discard_tape(pending, now)
    for tape in season.tapes.all():
        detach_tape(tape, now)
    Closing.objects.filter(season=season).delete()
    season.revisions.all().delete()
    season.delete()
