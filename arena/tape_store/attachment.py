"""Attaches a finished tape to a season, and detaches one that no bot has run on."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime

from django.db import IntegrityError, transaction

from arena.models import Chunk, Tape
from arena.tape.block import Block, TapeSource
from arena.tape.coverage import coverage
from arena.tape.hashes import day_hashes, hash_of_days
from arena.tape.simulator import has_guessable_seed
from arena.tape.slices import gather
from arena.tape_store.chunks import store_chunk
from arena.tape_store.compaction import delete_later
from arena.tape_store.hashes import store_download
from seasons.models import Market, Season, Stage
from zorlek.lib.errors import Refused


def attach_tape(season: Season, source: TapeSource, phase: str = Stage.LIVE) -> Tape:
    """The tape's markets become the season's universe. It is attached whole or not at all."""
    return _save(*_store(season, source, phase), source)


def require_unguessable(season: Season, source: TapeSource, phase: str = Stage.LIVE) -> None:
    """Check a tape that a maintainer has chosen. Only the demo hides one with a known seed."""
    if season.has_secret_tape and phase == Stage.LIVE and has_guessable_seed(source):
        raise Refused(
            "This tape is simulated from a seed that a bot could guess, and so know every price "
            "to come. Make one with: zorlek tape simulate --days 35 --seed secret --out "
            "hidden.parquet"
        )


def _store(season: Season, source: TapeSource, phase: str) -> tuple[Tape, list[Chunk]]:
    """The slow part, which needs no transaction: files in the store, and rows not yet saved."""
    if season.traits.on_chain:
        raise Refused("A chain season has no tape.")
    if season.tapes.filter(phase=phase).exists():
        raise _already_attached(season)
    span = {"first_ts": source.first_ts, "last_ts": source.last_ts, "sealed_ts": source.last_ts}
    tape = Tape(season=season, phase=phase, **asdict(source.origin), **span)
    tape.coverage = asdict(coverage(source))
    chunks = []

    def stored() -> Iterator[Block]:
        for block in gather(source.blocks()):
            chunks.append(store_chunk(tape, block, source.markets))
            yield block

    tape.day_hashes = day_hashes(source, stored())
    tape.sha256 = hash_of_days(source, tape.day_hashes)
    tape.file = store_download(tape, source)
    return tape, chunks


@transaction.atomic
def _save(tape: Tape, chunks: list[Chunk], source: TapeSource) -> Tape:
    season = tape.season
    try:
        tape.save()
    except IntegrityError as error:
        raise _already_attached(season) from error
    Chunk.objects.bulk_create(chunks)
    season.markets.filter(phase=tape.phase).delete()
    Market.objects.bulk_create(
        Market(season=season, phase=tape.phase, market_id=name, **info._asdict())
        for name, info in source.markets.items()
    )
    season.simulated, season.assumed_spread = season.simulated or tape.simulated, tape.spread
    season.save(update_fields=["simulated", "assumed_spread"])
    return tape


@transaction.atomic
def detach_tape(tape: Tape, now: datetime) -> None:
    if tape.runs.exists():
        raise Refused("Bots have run on this tape, so it must stay.")
    files = [
        *tape.chunks.values_list("file", flat=True),
        *tape.frames.values_list("file", flat=True),
    ]
    delete_later(filter(None, [*files, tape.file]), now)
    tape.season.markets.filter(phase=tape.phase).delete()
    season = tape.season
    season.simulated, season.assumed_spread = season.simulated and not tape.simulated, None
    season.save(update_fields=["simulated", "assumed_spread"])
    tape.delete()


def _already_attached(season: Season) -> Refused:
    return Refused(f"{season} already has a tape.")
