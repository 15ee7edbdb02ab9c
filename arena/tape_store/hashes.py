"""Stores what is derived from a season's tape: outages, daily hashes and the download file."""

from dataclasses import asdict

from arena.models import PendingTape, Tape
from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.coverage import Coverage, coverage
from arena.tape.hashes import day_hashes, hash_of_days
from arena.tape.slices import until
from arena.tape_store.chunks import StoredTape
from seasons.rules import DAY
from zorlek.lib import store


def publish(tape: Tape) -> None:
    """Store any hashes and download that are due. It is safe to run twice, even at once."""
    complete = tape.sealed_ts == tape.last_ts
    source = StoredTape(tape)
    unpublished = Tape.objects.filter(pk=tape.pk)
    since = (tape.first_ts // DAY + len(tape.day_hashes)) * DAY
    through = tape.last_ts if complete else (tape.sealed_ts + 1) // DAY * DAY - 1
    if max(since, tape.first_ts) <= through:
        days = tape.day_hashes | day_hashes(source, until(source.blocks(since), through))
        sha256 = hash_of_days(source, days) if complete else ""
        unpublished.filter(day_hashes=tape.day_hashes).update(day_hashes=days, sha256=sha256)
    if complete and not tape.file:
        unpublished.filter(file="").update(file=store_download(tape, source))
    tape.refresh_from_db(fields=["day_hashes", "sha256", "file"])


def update_coverage() -> None:
    """Find the outages in the seconds that each tape has sealed since the last time."""
    for tape in Tape.objects.all():
        so_far = Coverage(**tape.coverage) if tape.coverage else None
        if so_far is None or so_far.through_ts < tape.sealed_ts:
            covered = coverage(StoredTape(tape), so_far)
            Tape.objects.filter(pk=tape.pk).update(coverage=asdict(covered))


def store_download(tape: Tape | PendingTape, source: TapeSource) -> str:
    """The whole tape as one file in the store, never held in memory."""
    return store.put_file(tape.folder, lambda file: parquet.write_whole(file, source), ".parquet")
