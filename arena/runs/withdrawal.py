"""A team takes its entry out of a season."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.models import Run
from submissions import conduct, entries
from submissions.models import WITHDRAWN, Entry
from submissions.notices import notify_team
from zorlek.lib.errors import Refused

SENTENCE = "Its team withdrew it."


def is_deleted_on_withdrawal(entry: Entry, now: datetime) -> bool:
    """False once rivals' results may depend on the entry, which then stays listed."""
    season = entry.season
    return season.traits.runs_bots and (season.takes_entries(now) or not entry.active_version_id)


def refusal(entry: Entry, now: datetime) -> str:
    """Why the entry cannot be withdrawn, if it cannot."""
    if now >= entry.season.closes:
        return f"{entry.season} has closed, so its results stay as they are."
    record = entry.disqualifications.in_force().first()
    if record and (record.decided_by_id or not is_deleted_on_withdrawal(entry, now)):
        return f"{entry.bot} is already out of {entry.season}."
    return ""


@transaction.atomic
def withdraw(entry: Entry, by: User, now: datetime) -> None:
    entry = Entry.objects.select_for_update(no_key=True).filter(pk=entry.pk).first() or entry
    if not entries.is_founder(entry, by):
        raise Refused(f"Only the builder who entered {entry.bot} may withdraw it.")
    if why := refusal(entry, now):
        raise Refused(why)
    subject = f"{by} has withdrawn {entry.bot} from {entry.season}"
    key = f"withdrawn:{entry.pk}:{now.timestamp()}"
    if not is_deleted_on_withdrawal(entry, now):
        notify_team(entry, key, subject, "It trades no more, and takes no rank.", now)
        entry.disqualifications.create(reason=WITHDRAWN, sentence=SENTENCE, created_at=now)
        return
    notify_team(entry, key, subject, "You may enter again, or join another team.", now)
    if (until := entry.extended_until) and now < until:
        # The extension waits for the entry that the founder makes next.
        entry.season.admissions.get_or_create(user=by, defaults={"admitted_at": now})
        entry.season.admissions.filter(user=by).update(extended_until=until)
    entry.members.all().delete()
    entry.runs.filter(status__in=Run.UNFINISHED).update(status=Run.Status.REPLACED)
    entry.runs.filter(counts=True, status=Run.Status.FINISHED).update(status=Run.Status.REPLACED)
    entry.runs.update(counts=False, stopped_by=None)
    entry.valuations.all().delete()
    if entry.is_disqualified():
        conduct.reinstate(entry, SENTENCE, now, by=None)
    entries.remove(entry, now)
