"""Stores, reads and prunes checkpoints, from which a run recovers without replaying it all.

A checkpoint is a zip of the engine's snapshot and, if the bot could be saved, its opaque bytes.
"""

import json
import shutil
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import IO, NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.engine.replay.snapshot import Unusable
from arena.models import Checkpoint, Run
from arena.runs import notifications
from zorlek.lib import store
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import Lease

FOLDER = "checkpoints"
KEPT_WITH_BOT = 2
# A file that no row names may be one whose row is about to be committed.
ORPHAN_AGE = timedelta(hours=1)


class Contents(NamedTuple):
    """A checkpoint without its saved bot, which is too large to hold in memory."""

    engine: bytes
    valuations: list[tuple[int, int]]  # a practice run's, which are stored only when it ends


def pack(contents: Contents, bot: IO[bytes], file: IO[bytes]) -> None:
    """`bot` is empty if it could not be saved."""
    valuations = json.dumps(contents.valuations).encode()
    texts = {"engine.json": contents.engine, "valuations.json": valuations}
    bot.seek(0)
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in texts.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
        with archive.open(zipfile.ZipInfo("bot"), "w") as member:
            shutil.copyfileobj(bot, member)


def unpack(file: IO[bytes], bot: IO[bytes] | None) -> Contents:
    """The saved bot is written to `bot`, if that is given."""
    try:
        with zipfile.ZipFile(file) as archive:
            valuations = [(ts, value) for ts, value in json.loads(archive.read("valuations.json"))]
            if bot:
                with archive.open("bot") as member:
                    shutil.copyfileobj(member, bot)
            return Contents(archive.read("engine.json"), valuations)
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise Unusable(f"It cannot be opened: {error!r}") from error


def store_file(run_id: int, file: IO[bytes]) -> str:
    file.seek(0)
    return store.put_file(f"{FOLDER}/{run_id}", partial(shutil.copyfileobj, file), ".zip")


@transaction.atomic
def record(checkpoint: Checkpoint, lease: Lease, now: datetime) -> None:
    """Add a checkpoint of the run's latest commit, and prune the others. Safe to repeat."""
    run = checkpoint.run
    lease.write(Q(journal_size=checkpoint.journal_size, reached_ts=checkpoint.ts), advanced_at=now)
    if run.checkpoints.filter(ts=checkpoint.ts).exists():
        return
    checkpoint.pk = None
    checkpoint.save()
    rows = list(run.checkpoints.all())
    with_bot = [row for row in rows if row.has_bot and row.built_ts == checkpoint.built_ts]
    # From the last one before the bot was built, a replay can rebuild all of its memory.
    before_build = [row for row in rows if row.ts < (checkpoint.built_ts or checkpoint.ts)]
    kept = {row.pk for row in (*rows[:2], *with_bot[:KEPT_WITH_BOT], *before_build[:1])}
    discard(run, ~Q(pk__in=kept))
    if checkpoint.problem and run.entry.season.has_live_feed:
        notifications.cannot_be_saved(run, checkpoint.problem, now)


def discard(run: Run, which: Q | None = None) -> None:
    """Delete a run's checkpoints. Their files go once the transaction has committed."""
    rows = Checkpoint.objects.filter(which or Q(), run=run.pk)
    if files := list(rows.values_list("file", flat=True)):
        rows.delete()
        transaction.on_commit(lambda: _delete(files))


def sweep_checkpoints(now: datetime | None = None) -> None:
    """Delete the checkpoints of runs that are over, and files left by a writer that died."""
    over = (Run.Status.FINISHED, Run.Status.REPLACED)
    for run in Run.objects.filter(status__in=over, checkpoints__isnull=False).distinct().only("pk"):
        discard(run, Q(run__status__in=over))
    old = (now or timezone.now()) - ORPHAN_AGE
    with suppress(FileNotFoundError):  # there are none, or one went meanwhile
        files = {name for name in _files(FOLDER) if default_storage.get_modified_time(name) < old}
        _delete(files - set(Checkpoint.objects.values_list("file", flat=True)))


def _files(folder: str) -> list[str]:
    folders, files = default_storage.listdir(folder)
    below = [name for inner in folders for name in _files(f"{folder}/{inner}")]
    return [*(f"{folder}/{name}" for name in files), *below]


def _delete(files: list[str] | set[str]) -> None:
    for name in files:
        with suppress(OSError, PlatformError):  # the sweep finds it later
            default_storage.delete(name)
