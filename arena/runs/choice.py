"""Which of a team's versions counts: the one it chose, or else its latest."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.runs.versions import confirm
from submissions.models import Entry, Version
from submissions.uploads import check_may_upload


@transaction.atomic
def choose(version: Version, user: User, now: datetime) -> None:
    check_may_upload(version.entry, user, now)
    confirm(version, user, now)
    Entry.objects.filter(pk=version.entry_id).update(chosen_version=version)


@transaction.atomic
def follow_latest(entry: Entry, user: User, now: datetime) -> None:
    check_may_upload(entry, user, now)
    if latest := entry.versions.filter(status=Version.Status.ACCEPTED, held=False).first():
        confirm(latest, user, now)
    Entry.objects.filter(pk=entry.pk).update(chosen_version=None)
