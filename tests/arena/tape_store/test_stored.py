import gzip
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from arena.models import Chunk, SpentFile, Tape
from arena.tape.files import load_tape, write_tape
from arena.tape.hashes import day_hashes, tape_hash
from arena.tape.memory import tape_of
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape, detach_tape
from arena.tape_store.chunks import StoredTape, seal
from arena.tape_store.compaction import compact, compact_tapes
from arena.tape_store.hashes import publish
from seasons.rules import DAY
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_season
from tests.support.tapes import rows_of
from zorlek.lib import store
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.leases import LeaseLost, claim

TERM = timedelta(seconds=30)
LATER = OPENS + timedelta(days=2)
# Forty seconds around a midnight. The ids sort differently in Python and in most databases.
SOURCE = tape_of(
    {"ts": DAY - 20 + n, "market_id": ["Zinc", "ash"][n % 2], "bid": 0.3 + n / 1000, "ask": 0.4}
    for n in range(40)
)


def live_tape():
    season = make_season()
    for name in SOURCE.markets:
        season.markets.create(market_id=name)
    span = {"first_ts": SOURCE.first_ts, "last_ts": SOURCE.last_ts}
    tape = Tape.objects.create(season=season, sealed_ts=SOURCE.first_ts - 1, **span)
    return tape, claim(Tape.objects.all(), tape.pk, OPENS, TERM)


def seal_tens(lease, *numbers):
    for number in numbers:
        first = SOURCE.first_ts + 10 * number
        seal(lease, SOURCE.block.between(first, first + 9), gzip.compress(b"%d\n" % number))
    return Tape.objects.get(pk=lease.pk)


def stored_files(settings):
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def test_an_attached_tape_reads_back_with_the_same_hash(db):
    season, source = make_season(feed="practice"), simulate(1.5, 3, pace=3)
    tape = attach_tape(season, source)
    assert tape.chunks.count() > 1
    assert tape.sha256 == tape_hash(source) == tape_hash(StoredTape(tape))
    assert tape.sha256 == tape_hash(load_tape(store.get(tape.file), "download"))
    season.refresh_from_db()
    assert season.simulated
    with pytest.raises(Refused, match="already has a tape"):
        attach_tape(season, SOURCE)


def test_the_command_attaches_a_file(db, tmp_path):
    season = make_season(feed="recorded")
    write_tape(SOURCE, tmp_path / "tape.csv")
    call_command("attach_tape", season.slug, tmp_path / "tape.csv")
    assert season.tapes.get().sha256 == tape_hash(SOURCE)
    with pytest.raises(CommandError, match="no recorded or practice season"):
        call_command("attach_tape", "other", tmp_path / "tape.csv")


def test_a_tape_attached_again_keeps_its_files(db):
    season = make_season(feed="practice")
    detach_tape(attach_tape(season, SOURCE), OPENS)
    assert not season.markets.exists()
    tape = attach_tape(season, SOURCE)
    compact_tapes(LATER)
    assert rows_of(StoredTape(tape)) == rows_of(SOURCE)


def test_runs_read_only_what_is_sealed_and_see_more_as_it_comes(db):
    tape, lease = live_tape()
    source = StoredTape(tape)
    assert not list(source.blocks())
    seal_tens(lease, 0, 1)
    assert rows_of(source) == rows_of(SOURCE)[:20]
    seal_tens(lease, 2)
    assert rows_of(source, source.blocks(DAY - 3)) == rows_of(SOURCE)[17:30]


def test_no_second_is_sealed_twice_skipped_or_sealed_by_a_replaced_recorder(on_postgres):
    tape, lease = live_tape()
    seal_tens(lease, 0)
    for number in (0, 2):
        with pytest.raises(LeaseLost):
            seal_tens(lease, number)
    claim(Tape.objects.all(), tape.pk, LATER, TERM)
    with pytest.raises(LeaseLost):
        seal_tens(lease, 1)
    assert (tape.chunks.count(), tape.frames.count()) == (1, 1)


def test_days_are_published_as_they_end_and_the_whole_at_the_end(db):
    _, lease = live_tape()
    days = list(day_hashes(SOURCE).items())
    for number, ended in enumerate([0, 1, 1, 2]):
        tape = seal_tens(lease, number)
        publish(tape)
        assert tape.day_hashes == dict(days[:ended])
        assert bool(tape.sha256) == bool(tape.file) == (number == 3)
    assert tape.sha256 == tape_hash(SOURCE)


def test_compaction_keeps_the_hash_and_the_frames_and_frees_the_space_a_day_later(db, settings):
    tape = seal_tens(live_tape()[1], 0, 1, 2, 3)
    compact_tapes(OPENS)
    assert (tape.chunks.count(), len(stored_files(settings))) == (1, 10)
    compact_tapes(LATER)
    assert (SpentFile.objects.count(), len(stored_files(settings))) == (0, 2)
    assert tape_hash(StoredTape(tape)) == tape_hash(SOURCE)
    assert gzip.decompress(store.get(tape.frames.get().file)) == b"0\n1\n2\n3\n"


def test_a_slow_reader_is_not_harmed_by_compaction(db, monkeypatch):
    monkeypatch.setattr("arena.tape_store.chunks.FRESH_ROWS", -1)
    source = StoredTape(seal_tens(live_tape()[1], 0, 1, 2, 3))
    blocks = source.blocks()
    first = next(blocks)
    compact_tapes(OPENS)
    compact_tapes(LATER)
    assert rows_of(source, [first, *blocks]) == rows_of(SOURCE)


def test_a_lost_chunk_or_an_edited_universe_is_the_platforms_fault(db):
    tape = seal_tens(live_tape()[1], 0, 1, 2)
    Chunk.objects.filter(first_ts=SOURCE.first_ts + 10).delete()
    with pytest.raises(PlatformError, match="no chunk for second"):
        rows_of(StoredTape(tape))
    tape.season.markets.filter(market_id="ash").update(market_id="renamed")
    with pytest.raises(PlatformError, match="markets"):
        rows_of(StoredTape(tape))


def test_two_compactions_at_once_leave_one_whole_tape(on_postgres):
    tape = seal_tens(live_tape()[1], 0, 1, 2, 3)
    assert list(at_once(*[lambda: compact(tape, OPENS)] * 2)) == [None, None]
    assert (tape.chunks.count(), tape.frames.count()) == (1, 1)
    assert tape_hash(StoredTape(tape)) == tape_hash(SOURCE)
