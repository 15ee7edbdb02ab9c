import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.tape import parquet
from arena.tape.block import MAX_ROWS, MarketInfo
from arena.tape.files import load_tape, open_tape, write_tape
from arena.tape.hashes import day_hashes, tape_hash
from arena.tape.memory import tape_of
from arena.tape.simulator import simulate
from arena.tape.slices import join
from seasons.rules import DAY
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError

ROWS = [
    {"ts": DAY - 2, "market_id": "rain", "bid": 0.4, "ask": 0.42, "bid_size": 5},
    {"ts": DAY - 1, "market_id": "rain", "bid": 0.1, "ask": 0.9, "last": 0.41, "size": 2.5},
    {"ts": DAY + 1, "market_id": "wind", "ask": 0.3},
    {"ts": DAY + 2, "market_id": "rain", "payout": 0.5},
]
RAIN = {"rain": MarketInfo("Will it rain?", ("Yes", "No"), 99 * DAY)}
SMALL = tape_of(ROWS, first_ts=DAY - 9, last_ts=2 * DAY + 5, markets=RAIN)


@pytest.fixture
def path(tmp_path):
    write_tape(SMALL, tmp_path / "small.parquet")
    return tmp_path / "small.parquet"


def test_a_file_keeps_the_rows_span_and_markets(path):
    for tape in (open_tape(path), load_tape(path.read_bytes(), "small")):
        assert rows_of(tape) == rows_of(SMALL)
        assert (tape.first_ts, tape.last_ts, tape.markets) == (DAY - 9, 2 * DAY + 5, SMALL.markets)


def test_any_parquet_reader_sees_dollars_and_nulls(path):
    first = dict.fromkeys(("last", "size", "ask_size", "payout")) | ROWS[0] | {"mid": 0.41}
    assert pq.read_table(path).to_pylist()[0] == first


def test_blocks_are_gapless_bounded_and_within_a_day_from_any_second(tmp_path):
    source = simulate(1.2, 3, pace=2)
    write_tape(source, tmp_path / "dense.parquet")
    tape, whole = open_tape(tmp_path / "dense.parquet"), join(list(source.blocks()))
    assert tape.origin.simulated
    assert len(tape.group_ends) > 1
    for since in (tape.first_ts, tape.group_ends[0], tape.group_ends[0] + 1, tape.last_ts):
        blocks = list(tape.blocks(since))
        assert (blocks[0].first_ts, blocks[-1].last_ts) == (since, tape.last_ts)
        assert all(one.last_ts + 1 == two.first_ts for one, two in pairwise(blocks))
        assert all(len(b) <= MAX_ROWS and b.first_ts // DAY == b.last_ts // DAY for b in blocks)
        assert day_hashes(tape, blocks) == day_hashes(tape, [whole.between(since, tape.last_ts)])
    assert not list(tape.blocks(tape.last_ts + 1))


def test_a_copy_that_lost_the_tapes_description_is_refused(path):
    pq.write_table(pq.read_table(path).replace_schema_metadata(None), path)
    with pytest.raises(InputError, match="without its events, signals and step"):
        open_tape(path)


def test_a_copy_edited_elsewhere_is_cleaned_and_marked_afresh(path):
    pq.write_table(pq.read_table(path).take([3, 1]), path)
    assert [(row.ts, row.mid) for row in rows_of(open_tape(path))] == [
        (DAY - 1, 0.5),
        (DAY + 2, 0.5),
    ]


def test_a_dataframe_may_have_timestamps_and_is_checked_like_a_csv(path):
    ts = pa.array([1500, 2500], pa.timestamp("ms", "UTC"))
    columns = {"ts": ts, "market_id": [7, 7], "bid": [0.4, None], "ask": [0.42, 0.5]}
    pq.write_table(pa.table(columns), path)
    assert [row[:3] for row in rows_of(open_tape(path))] == [(1, "7", 0.41), (2, "7", 0.41)]
    pq.write_table(pa.table(columns | {"ask": [0.42, 50]}), path)
    with pytest.raises(InputError, match="row 2: ask '50' must"):
        open_tape(path)


def test_a_damaged_file_is_refused_or_reads_the_same(path):
    data = path.read_bytes()
    with pytest.raises(InputError, match="damaged or incomplete"):
        load_tape(data[:-20], "cut")
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    refused = 0
    for at in range(4, footer, 3):
        try:
            rows = rows_of(load_tape(data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :], "x"))
        except InputError:
            refused += 1
        else:
            assert rows == rows_of(SMALL)
    assert refused


@pytest.mark.parametrize(
    ("column", "row", "value"),
    [("ask", 0, 1_500_000), ("mark", 0, 420_000), ("bid_size", 0, -1), ("payout", 3, 300_000)],
)
def test_rows_that_break_the_rules_never_reach_the_engine(path, column, row, value):
    values = getattr(SMALL.block, column).copy()
    values[row] = value
    write_tape(replace(SMALL, block=replace(SMALL.block, **{column: values})), path)
    with pytest.raises(InputError, match="break the tape's rules"):
        rows_of(open_tape(path))


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    monkeypatch.setattr(parquet, "VERSION", 0)
    with pytest.raises(InputError, match="Upgrade"):
        open_tape(path)


def test_a_failed_write_leaves_the_old_file(path):
    class Failing:
        markets, origin, step, signals = SMALL.markets, SMALL.origin, 1, SMALL.signals

        def blocks(self):
            yield SMALL.block
            raise InputError("no more")

    with pytest.raises(InputError, match="no more"):
        write_tape(Failing(), path)
    assert [*path.parent.iterdir()] == [path]
    assert tape_hash(open_tape(path)) == tape_hash(SMALL)


@given(st.sets(st.integers(DAY - 8, DAY + 5)))
def test_the_hash_does_not_depend_on_the_cuts(cuts):
    edges = [SMALL.first_ts, *sorted(cuts), SMALL.last_ts + 1]
    blocks = [SMALL.block.between(first, after - 1) for first, after in pairwise(edges)]
    assert day_hashes(SMALL, blocks) == day_hashes(SMALL)


def test_the_hash_is_the_same_in_every_release():
    assert tape_hash(SMALL) == "9c3caca465f0f7e3a2c37f607af11fbed5f6c9cf98d05d4e038e4b62c719f18f"


def test_a_changed_tick_changes_its_day_alone_and_a_question_the_whole():
    span = {"first_ts": SMALL.first_ts, "last_ts": SMALL.last_ts}
    changed = tape_of([*ROWS[:2], ROWS[2] | {"ask_size": 1}, ROWS[3]], markets=RAIN, **span)
    differing = dict(day_hashes(changed).items() - day_hashes(SMALL).items())
    assert list(differing) == ["1970-01-02"]
    assert len({tape_hash(each) for each in (SMALL, changed, tape_of(ROWS, **span))}) == 3


def test_reading_a_tape_does_not_import_pandas(tmp_path):
    """It would add a second to every backtest."""
    write_tape(SMALL, tmp_path / "small.parquet")
    script = (
        "import pathlib, sys; from arena.tape.files import open_tape\n"
        "list(open_tape(pathlib.Path(sys.argv[1])).blocks()); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "small.parquet"], check=True)
