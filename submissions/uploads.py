"""Receiving a package. It is only stored and queued here; the trial gives the verdict."""

import hashlib
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from submissions.checks.archive import MAX_ZIP_BYTES
from submissions.entries import is_member
from submissions.models import Entry, Version
from zorlek.lib import store
from zorlek.lib.errors import Refused


class TooManyUploads(Refused):
    """The entry has used up its uploads for this hour."""


def uploads_close(entry: Entry) -> datetime:
    season = entry.season
    return season.live_starts if entry.failed_shakedown_at else season.entries_close


def takes_uploads(entry: Entry, now: datetime) -> bool:
    season = entry.season
    return not season.traits.on_chain and season.window_opens <= now < uploads_close(entry)


@transaction.atomic
def receive(entry: Entry, user: User, data: bytes, now: datetime) -> Version:
    """Queue `data`, which arrived at `now`. Sending an earlier package again goes back to it."""
    _check(entry, user, data, now)
    Entry.objects.select_for_update(no_key=True).get(pk=entry.pk)  # serialises one team's uploads
    digest = hashlib.sha256(data).hexdigest()
    latest = entry.versions.first()
    if latest and latest.sha256 == digest and latest.status != Version.Status.REJECTED:
        return latest
    recent = entry.versions.filter(received_at__gt=now - timedelta(hours=1))
    if recent.count() >= settings.UPLOADS_PER_HOUR:
        raise TooManyUploads(
            f"An entry may upload {settings.UPLOADS_PER_HOUR} versions an hour. "
            "Meanwhile `zorlek check` runs the same checks on your own machine."
        )
    version, created = entry.versions.get_or_create(
        sha256=digest,
        defaults={
            "package": store.put("packages", data, ".zip"),
            "uploaded_by": user,
            "received_at": now,
        },
    )
    if not created:
        same = entry.versions.filter(pk=version.pk)
        same.update(received_at=now, uploaded_by=user)
        same.exclude(status=Version.Status.TRYING).update(status=Version.Status.QUEUED)
        version.refresh_from_db()
    return version


def _check(entry: Entry, user: User, data: bytes, now: datetime) -> None:
    season = entry.season
    if not is_member(entry, user):
        raise Refused(f"Only {entry.bot}'s team may upload for it.")
    if season.traits.on_chain:
        raise Refused(
            "A chain bot runs on its builder's own machine, so there is nothing to upload."
        )
    if now < season.window_opens:
        raise Refused(f"{season} opens at {season.window_opens:%Y-%m-%d %H:%M} UTC.")
    if not takes_uploads(entry, now):
        raise Refused(f"Uploads to {season} closed at {uploads_close(entry):%Y-%m-%d %H:%M} UTC.")
    if not data:
        raise Refused("The file is empty.")
    if len(data) > MAX_ZIP_BYTES:
        raise Refused(f"The zip is over the limit of 1 MB ({MAX_ZIP_BYTES:,} bytes).")
