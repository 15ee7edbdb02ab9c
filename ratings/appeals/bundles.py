"""The public bundle of a stored run, or of a chain entry."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage

from arena.algorand import evidence
from arena.bundle import checksums, writing
from arena.bundle.manifest import RunManifest, TapeRecord
from arena.models import Run, Tape
from arena.runs.journals import journal_of
from arena.tapes.access import is_downloadable
from arena.tapes.stored import StoredTape
from ratings import composite
from seasons.models import Stage
from seasons.rules import micros
from submissions.models import Entry
from zorlek import store
from zorlek.errors import Refused

# A larger tape is downloaded once from its own address, and not again with every bundle.
MAX_TAPE_BYTES = 32 << 20


def is_public(run: Run, now: datetime) -> bool:
    """A bundle gives away the seed and the tape, so it waits for both."""
    has_ended = run.status not in Run.UNFINISHED and bool(run.journal_hash)
    return has_ended and run.entry.season.seed_is_public(now) and is_downloadable(run.tape, now)


def of_run(run: Run, now: datetime) -> Iterator[bytes]:
    if not is_public(run, now):
        raise Refused("A bundle is published once its run has ended and its season has closed.")
    season, tape, version = run.entry.season, run.tape, run.version
    score = composite.score(micros(season.rules.starting_cash), run.closes).total
    holds_tape = default_storage.size(tape.file) <= MAX_TAPE_BYTES
    manifest = replace(
        RunManifest.of(season.rules, run.seed, run, score, version.sha256, version.lock),
        season=season.slug if tape.phase == Stage.LIVE else f"{season.slug}/{tape.phase}",
        bot=run.entry.bot.slug,
        tape=TapeRecord(
            tape.sha256,
            tape.day_hashes,
            settings.SITE_URL + tape.download_url,
            _hours(tape) if holds_tape else {},
        ),
    )
    tape_file = [store.get(tape.file)] if holds_tape else None
    return writing.run_bundle(manifest, journal_of(run), tape_file)


def of_chain_entry(entry: Entry) -> Iterator[bytes]:
    """The chain is public already, so this one waits for nothing."""
    return writing.chain_bundle(entry.season.slug, entry.bot.slug, evidence.export(entry))


def _hours(tape: Tape) -> dict[int, str]:
    key = f"tape-hours:{tape.sha256}"
    return cache.get_or_set(key, lambda: checksums.hourly(StoredTape(tape).blocks()), None) or {}
