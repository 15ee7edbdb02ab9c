"""Attaches a finished tape to a season, and detaches it or sets it aside."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from datetime import datetime

from django.db import IntegrityError, transaction

from arena.access import is_public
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


def attach_tape(season: Season, source: TapeSource, stage: str = Stage.LIVE) -> Tape:
    """The tape's markets become the season's universe. It is attached whole or not at all."""
    return attach_tapes(season, {stage: source})[0]


def attach_tapes(
    season: Season, sources: Mapping[str, TapeSource], prepare: Callable[[], None] = lambda: None
) -> list[Tape]:
    """One tape for each stage. `prepare` runs in the same transaction, with the season locked."""
    stored = [(*_store(season, source, stage), source) for stage, source in sources.items()]
    with transaction.atomic():
        season.lock_row()
        prepare()
        return [_save(*each) for each in stored]


def require_unguessable(season: Season, source: TapeSource, stage: str) -> None:
    """Check a tape that a maintainer has chosen. Only the demo hides one with a known seed."""
    if season.has_secret_tape and stage == Stage.LIVE and has_guessable_seed(source):
        raise Refused(
            "This tape is simulated from a seed that a bot could guess, and so know every price "
            "to come. Make one with: zorlek tape simulate --days 35 --seed secret --out "
            "hidden.parquet"
        )


def _store(season: Season, source: TapeSource, stage: str) -> tuple[Tape, list[Chunk]]:
    """The slow part, which needs no transaction: files in the store, and rows not yet saved."""
    if season.traits.on_chain:
        raise Refused("A chain season has no tape.")
    if season.tapes.filter(stage=stage).exists():
        raise _already_attached(season)
    span = {"first_ts": source.first_ts, "last_ts": source.last_ts, "sealed_ts": source.last_ts}
    tape = Tape(season=season, stage=stage, **asdict(source.origin), **span)
    tape.step, tape.signal_names = source.step, source.signals.names
    tape.coverage = asdict(coverage(source))
    chunks, ids = [], dict(enumerate(source.markets))

    def stored() -> Iterator[Block]:
        for block in gather(source.blocks()):
            chunks.append(store_chunk(tape, block, ids))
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
    season.markets.filter(stage=tape.stage).delete()
    Market.objects.bulk_create(
        Market(season=season, stage=tape.stage, market_id=name, number=number, **info._asdict())
        for number, (name, info) in enumerate(source.markets.items())
    )
    season.simulated = season.simulated or tape.simulated
    if tape.stage != Stage.FEEDBACK:
        season.assumed_spread = tape.spread
    season.save(update_fields=["simulated", "assumed_spread"])
    return tape


def must_be_kept(tape: Tape, now: datetime) -> bool:
    """Whether it has runs, or is a feedback tape that builders may have seen."""
    return tape.runs.exists() or (tape.stage == Stage.FEEDBACK and tape.season.is_frozen(now))


@transaction.atomic
def detach_tape(tape: Tape, now: datetime) -> None:
    if tape.runs.exists():
        raise Refused("Bots have run on this tape, so it must stay.")
    files = [
        *tape.chunks.values_list("file", flat=True),
        *tape.frames.values_list("file", flat=True),
    ]
    delete_later(filter(None, [*files, tape.file]), now)
    tape.season.markets.filter(stage=tape.stage).delete()
    _drop_labels(tape)
    tape.delete()


@transaction.atomic
def set_aside(tape: Tape, now: datetime) -> None:
    """Free the tape's stage for another. It keeps its runs, so that they can still be verified."""
    if is_public(tape, now):
        was_hidden = tape.stage == Stage.LIVE and tape.season.has_secret_tape
        tape.published_at = tape.season.closes if was_hidden else min(now, tape.season.window_opens)
    _drop_labels(tape)
    stage = f"replaced-{tape.season.tapes.filter(stage__startswith='replaced-').count() + 1}"
    tape.season.markets.filter(stage=tape.stage).update(stage=stage)
    tape.stage = stage
    tape.save(update_fields=["stage", "published_at"])


def _drop_labels(tape: Tape) -> None:
    season = tape.season
    others = season.tapes.filter(stage__in=Stage.values).exclude(pk=tape.pk)
    if tape.simulated and not others.filter(simulated=True).exists():
        season.simulated = False
    if tape.stage != Stage.FEEDBACK:
        season.assumed_spread = None
    season.save(update_fields=["simulated", "assumed_spread"])


def _already_attached(season: Season) -> Refused:
    return Refused(f"{season} already has a tape.")
