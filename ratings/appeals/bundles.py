"""A season's public evidence: each entry's bundle, and the hashes published along the way."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage

from arena.algorand import evidence
from arena.bundle import checksums, writer
from arena.bundle.manifest import RunManifest, TapeRecord
from arena.bundle.verification import EntryHashes, Hashes
from arena.models import Run, Tape
from arena.runs.journals import desk_lines, journal_of
from arena.tape_store.chunks import StoredTape
from ratings.scoring import composite
from seasons.models import Season, Stage
from seasons.rules import micros
from submissions.models import Entry
from zorlek.lib import store
from zorlek.lib.errors import Refused

# A larger tape is downloaded once from its own address, and not again with every bundle.
MAX_TAPE_BYTES = 32 << 20


def is_public(run: Run, now: datetime) -> bool:
    """A bundle contains the seed and the tape, so it is public only once both are."""
    has_ended = run.status not in Run.UNFINISHED and bool(run.journal_hash)
    return has_ended and run.entry.season.seed_is_public(now) and bool(run.tape.file)


def of_run(run: Run, now: datetime) -> Iterator[bytes]:
    if not is_public(run, now):
        raise Refused("A bundle is published once its run has ended and its season has closed.")
    season, tape, version = run.entry.season, run.tape, run.version
    score = composite.score(micros(season.rules.starting_cash), run.closes).total
    claimed = None if run.reason else score  # a stopped run has none, even once it is replaced
    holds_tape = default_storage.size(tape.file) <= MAX_TAPE_BYTES
    manifest = replace(
        RunManifest.of(season.rules, run.seed, run, claimed, version.sha256, version.lock),
        season=season.slug if tape.stage == Stage.LIVE else f"{season.slug}/{tape.stage}",
        release=run.made_by,
        bot=run.entry.bot.slug,
        entry_class=version.entry_class,
        tape=TapeRecord(
            tape.sha256,
            tape.day_hashes,
            settings.SITE_URL + tape.download_url,
            _hours(tape) if holds_tape else {},
        ),
    )
    tape_file = [store.get(tape.file)] if holds_tape else None
    desk_log = None if run.desk is None else desk_lines(run)
    return writer.run_bundle(manifest, journal_of(run), tape_file, desk_log)


def of_chain_entry(entry: Entry) -> Iterator[bytes]:
    """A chain entry's bundle. It is always public, as the chain is."""
    return writer.chain_bundle(entry.season.slug, entry.bot.slug, evidence.export(entry))


def _hours(tape: Tape) -> dict[int, str]:
    key = f"tape-hours:{tape.sha256}"
    return cache.get_or_set(key, lambda: checksums.hourly(StoredTape(tape).blocks()), None) or {}


def published_hashes(season: Season, now: datetime) -> Hashes:
    tape = season.tapes.filter(stage=Stage.LIVE).first()
    return Hashes(
        season=season.slug,
        rules=season.rules.to_json(),
        seed_sha256=season.seed_hash,
        seed=str(season.seed) if season.seed_is_public(now) else None,
        tape_sha256=tape.sha256 if tape and tape.sha256 else None,
        # The dates alone would tell where a hidden tape was recorded.
        tape_days=dict(sorted(tape.day_hashes.items()))
        if tape and not season.hides_tape(now)
        else {},
        entries=_entries(season, now),
    )


def _entries(season: Season, now: datetime) -> list[EntryHashes]:
    """A package is listed once it can no longer be replaced, and a journal once it has ended."""
    if not season.is_practice and now < season.live_starts:
        return []
    runs = Run.objects.filter(entry__season=season, counts=True).order_by("entry__bot__slug")
    rows = runs.values_list("entry__bot__slug", "version__sha256", "journal_hash", "status")
    is_hidden = season.hides_tape(now)
    return [
        EntryHashes(bot, package, None if is_hidden or status in Run.UNFINISHED else journal)
        for bot, package, journal, status in rows
    ]
