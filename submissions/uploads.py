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
from zorlek.lib.text import printable

MAX_FILENAME_LENGTH, MAX_NOTE_LENGTH = 100, 200


class TooManyUploads(Refused):
    """The entry has used up its uploads for this hour."""


def uploads_close(entry: Entry) -> datetime:
    season = entry.season
    usual = season.live_starts if entry.failed_shakedown_at else season.entries_close
    return max(usual, entry.extended_until or usual)


def takes_uploads(entry: Entry, now: datetime) -> bool:
    season = entry.season
    is_open = not season.cancelled_at and season.window_opens <= now < uploads_close(entry)
    return is_open and not season.traits.on_chain and not _disqualified_by_maintainer(entry)


def _disqualified_by_maintainer(entry: Entry) -> bool:
    """A new version can fix a failed run, but not a maintainer's ruling."""
    return entry.disqualifications.in_force().exclude(decided_by=None).exists()


@transaction.atomic
def receive(
    entry: Entry,
    user: User,
    data: bytes,
    now: datetime,
    *,
    filename: str = "",
    note: str = "",
) -> Version:
    """Queue `data`, which arrived at `now`. Sending an earlier package again goes back to it."""
    # The lock serialises one team's uploads.
    locked = Entry.objects.select_for_update(no_key=True).filter(pk=entry.pk)
    active_id = locked.values_list("active_version", flat=True).first()
    check_may_upload(entry, user, now)
    if not data:
        raise Refused("The file is empty.")
    if len(data) > MAX_ZIP_BYTES:
        raise Refused(f"The zip is over the limit of 1 MB ({MAX_ZIP_BYTES:,} bytes).")
    check_not_frozen(entry)
    labels = {
        "filename": _one_line(filename, MAX_FILENAME_LENGTH),
        "note": _one_line(note, MAX_NOTE_LENGTH),
    }
    labels = {name: text for name, text in labels.items() if text}
    digest = hashlib.sha256(data).hexdigest()
    latest = entry.versions.first()
    if latest and latest.sha256 == digest and _needs_no_trial(latest, active_id):
        entry.versions.filter(pk=latest.pk).update(**labels)
        return entry.versions.get(pk=latest.pk)
    recent = entry.versions.filter(received_at__gt=now - timedelta(hours=1))
    goes_back = entry.versions.filter(sha256=digest, status=Version.Status.ACCEPTED, held=False)
    if recent.count() >= settings.UPLOADS_PER_HOUR and not goes_back.exists():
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
            **labels,
        },
    )
    if not created:
        same = entry.versions.filter(pk=version.pk)
        same.update(received_at=now, uploaded_by=user, held=False, **labels)
        same.exclude(status=Version.Status.TRYING).update(status=Version.Status.QUEUED)
        version.refresh_from_db()
    return version


def set_note(version: Version, note: str) -> None:
    version.note = _one_line(note, MAX_NOTE_LENGTH)
    version.save(update_fields=["note"])


def check_not_frozen(entry: Entry) -> None:
    if entry.is_frozen():
        raise Refused(f"{entry.bot} has begun the run that counts, so its version cannot change.")


def check_may_upload(entry: Entry, user: User, now: datetime) -> None:
    season = entry.season
    if not is_member(entry, user):
        raise Refused(f"Only {entry.bot}'s team may upload for it.")
    if season.traits.on_chain:
        raise Refused(
            "A chain bot runs on its builder's own machine, so there is nothing to upload."
        )
    if season.cancelled_at:
        raise Refused(f"{season} is cancelled.")
    if now < season.window_opens:
        raise Refused(f"{season} opens at {season.window_opens:%Y-%m-%d %H:%M} UTC.")
    if _disqualified_by_maintainer(entry):
        raise Refused(f"{entry.bot} is disqualified from {season}, so it takes no uploads.")
    if not takes_uploads(entry, now):
        raise Refused(f"Uploads to {season} closed at {uploads_close(entry):%Y-%m-%d %H:%M} UTC.")


def _needs_no_trial(version: Version, active_id: int | None) -> bool:
    if version.status == Version.Status.ACCEPTED:
        return version.pk == active_id
    return version.status != Version.Status.REJECTED


def _one_line(text: str, length: int) -> str:
    return " ".join(printable(text).split())[:length]
