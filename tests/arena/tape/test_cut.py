from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.tape.block import Described, MarketInfo, Origin
from arena.tape.disguise import WEEK, Disguised
from arena.tape.files import open_tape, write_tape
from arena.tape.hashes import tape_hash
from arena.tape.memory import tape_of
from arena.tape.parts import cut_tape, parse_moment
from tests.support.command import zorlek
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError

T = 1772928000  # 2026-03-08
FACTS = {"rain": MarketInfo("Rain?", ("Wet", "Dry"), T + 99, "weather", False, 0.01)}
ROWS = [
    {"ts": T - 9, "market_id": "rain", "bid": 0.4, "ask": 0.42, "last": 0.41, "bid_size": 5},
    {"ts": T - 8, "market_id": "hail", "bid": 0.1, "ask": 0.12},
    {"ts": T - 7, "market_id": "rain", "bid": 0.2},
    {"ts": T - 5, "market_id": "hail", "payout": 0.25},
    {"ts": T + 3, "market_id": "wind", "bid": 0.7, "ask": 0.72},
    {"ts": T + 6, "market_id": "rain", "payout": 1},
]
ORIGIN = Origin(source="The Met Office", filled_in=("spread",), spread=0.02)
TAPE = Described(tape_of(ROWS), FACTS, ORIGIN)


def test_a_standing_quote_opens_the_part_with_its_mark_and_trade():
    part = cut_tape(TAPE, T, T + 3)
    assert (part.first_ts, part.last_ts, part.markets, part.origin) == (T, T + 2, FACTS, ORIGIN)
    assert [row[:6] for row in rows_of(part)] == [(T, "rain", 0.41, 0.2, None, 0.41)]
    assert tape_hash(cut_tape(TAPE, 0, 2 * T)) == tape_hash(TAPE)
    assert {row.market_id for row in rows_of(cut_tape(TAPE, markets=["wind"]))} == {"wind"}


@given(st.integers(T - 9, T + 6), st.integers(0, 16), st.integers(0, 16))
def test_a_part_says_what_the_whole_says_in_each_of_its_seconds(start, length, skip):
    def states(tape, ts):
        latest = {row.market_id: row for row in rows_of(tape) if row.ts <= ts}
        return {row[1:] for row in latest.values() if row.payout is None or row.ts >= start}

    part = cut_tape(TAPE, start, start + length + 1)
    assert all(states(part, ts) == states(TAPE, ts) for ts in range(start, part.last_ts + 1))
    blocks = list(part.blocks(start + skip))
    assert rows_of(part, blocks) == [row for row in rows_of(part) if row.ts >= start + skip]
    assert all(one.last_ts + 1 == two.first_ts for one, two in pairwise(blocks))


@pytest.mark.parametrize(
    ("cause", "arguments"),
    [
        ("It runs from 2026-03-07 23:59:51", (T + 7, None)),
        ("no second between", (T, T)),
        ("Is it rain", (None, None, ["rian"])),
        ("hail resolved before", (T, None, ["hail"])),
    ],
)
def test_an_empty_part_is_refused_with_its_cause(cause, arguments):
    with pytest.raises(InputError, match=cause):
        cut_tape(TAPE, *arguments)


def test_a_moment_is_a_date_or_a_unix_time():
    spellings = ["2026-03-08", "20260308", "8 March 2026", "2026-03-08T01:00+01:00", f"{T}000"]
    assert {parse_moment(text, "--to") for text in spellings} == {T}
    with pytest.raises(InputError, match="--to '08/03/2026' could have the day or the month"):
        parse_moment("08/03/2026", "--to")


def test_a_disguise_names_nothing_and_keeps_each_path_or_its_mirror(tmp_path):
    seen = set()
    for seed in range(6):
        write_tape(Disguised(TAPE, Random(seed)), tmp_path / "hidden")
        tape, data = open_tape(tmp_path / "hidden"), (tmp_path / "hidden").read_bytes()
        assert not any(word in data for word in (b"rain", b"Rain", b"Wet", b"weather", b"Met O"))
        assert (tape.origin.filled_in, tape.origin.spread) == (("spread",), 0.02)
        shift = tape.first_ts - TAPE.first_ts
        assert shift
        assert shift % WEEK == 0
        name = rows_of(tape)[0].market_id
        assert tape.markets[name] == MarketInfo("", (), T + 99 + shift, "event-1", False, 0.01)
        first, _, last = (row for row in rows_of(tape) if row.market_id == name)
        seen.add((first.bid, first.ask, first.last, first.bid_size == 5, last.payout))
    assert seen == {(0.4, 0.42, 0.41, True, 1), (0.58, 0.6, 0.59, False, 0)}


def test_the_command_cuts_and_disguises_the_sample(tmp_path):
    days = ["--from", "2026-09-28 10:00", "--to", "2026-09-28 11:00"]
    result = zorlek("tape", "cut", "sample", *days, "--disguise", "--out", tmp_path / "hidden")
    assert "can still be recognised" in result.stderr
    tape = open_tape(tmp_path / "hidden")
    assert tape.last_ts - tape.first_ts == 3_599
    assert all(name.startswith("market-") for name in tape.markets)
