import csv
import gzip
import io

import pytest

from arena.tape.csvfile import write_csv
from arena.tape.files import open_tape, write_tape
from arena.tape.hashes import day_hashes
from arena.tape.memory import tape_of
from tests.support.tapes import rows_of
from zorlek.lib import tables
from zorlek.lib.errors import InputError

CLEAN = """\
ts,market_id,mid,bid,ask,last,size,bid_size,ask_size,payout
1769817600,rain,0.41,0.4,0.42,,,1234.5,2000,
1769817601,wind,0.6,0.2,,0.25,10,5,,
1769817602,rain,1,,,,,,,1
"""
HEADER, *LINES = CLEAN.splitlines(keepends=True)
COMMAS = CLEAN.replace(",", ";").replace(".", ",")


def with_times(pattern):
    return HEADER + "".join(pattern.format(n) + line[10:] for n, line in enumerate(LINES))


@pytest.fixture
def exported(tmp_path):
    def read(content):
        path = tmp_path / "tape.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        text = io.StringIO()
        write_csv(open_tape(path), text)
        return text.getvalue()

    return read


SPELLINGS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzipped": gzip.compress(CLEAN.encode(), mtime=0),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "decimal commas": COMMAS,
    "thousands points": COMMAS.replace("1234,5", "1.234,5").replace(";2000", ";2.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace(",2000", ',"2,000"'),
    "title": "Prices, January\n\nsep=,\n" + CLEAN,
    "header words": HEADER.replace("_", " ").upper() + "".join(LINES),
    "empty rows": CLEAN.replace("\n", "\n,,,,,,,,,\n \n"),
    "short rows": CLEAN.replace(",\n", "\n"),
    "newest first": HEADER + "".join(reversed(LINES)),
    "another mid": CLEAN.replace("0.41", "about 7"),
    "nan": CLEAN.replace("0.42,,", "0.42,NaN,n/a"),
    "milliseconds": with_times("176981760{}250"),
    "nanoseconds": with_times("176981760{}999999999"),
    "fractions": with_times("176981760{}.9"),
    "iso": with_times("2026-01-31T05:30:0{}+05:30"),
    "day first": with_times("31/01/2026 00:00:0{}"),
    "month first": with_times("1/31/2026 12:00:0{} AM"),
    "month name": with_times("31 Jan 2026 00:00:0{} UTC"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(exported, spelling):
    assert exported(SPELLINGS[spelling]) == CLEAN


FAULTS = {
    "is empty": "",
    "has no rows": HEADER,
    "no column called ask": CLEAN.replace(",ask,", ",offer,"),
    "two columns are called bid": CLEAN.replace("mid", "Bid"),
    "line 2: bid '40' must be a price from 0 to 1": CLEAN.replace("0.4,", "40,"),
    "line 4: payout is 1.7": CLEAN.replace(",,1\n", ",,1.7\n"),
    "line 3: size '#DIV/0!' is not a number": CLEAN.replace(",10,", ",#DIV/0!,"),
    "line 2: this row has 11 cells, not 10": CLEAN.replace(
        "0.42,,,1234.5,2000,", "0,42,,,1234.5,2000,1"
    ),
    "line 4: this row has 3 cells, not 10": CLEAN[:-9],
    "line 3: market_id is empty": CLEAN.replace("wind", ""),
    "line 3: market_id has a control character": CLEAN.replace("wind", "\x1b[2J"),
    "line 3: market_id 'Rain' is also written 'rain'": CLEAN.replace("wind", "Rain"),
    "line 3: ts is too far": CLEAN.replace("1769817601", "176981761"),
    "line 2: ts is -5": CLEAN.replace("1769817600", "-5"),
    "line 5: ts 'Total' is not a date": CLEAN + "Total,,,0.6,0.42,,,,,\n",
    "day or the month first": with_times("01/02/2026 00:00:0{}"),
    "is not a date": with_times("31 Jan 2026 00:00:0{} CST"),
    "lost its last digits": with_times("1.7698{}E+09"),
    "spreadsheet's day number": with_times("46053.{}1"),
    "line 3: last '0.25' does not use the decimal mark": COMMAS.replace("0,25", "0.25"),
    "decimal comma or a thousands comma": "ts;market_id;bid;ask;size\n1;a;;;1,234\n",
    "not valid CSV": CLEAN.replace("wind", '"wind'),
    "not UTF-8": CLEAN.encode("utf-16"),
    "incomplete gzip": gzip.compress(CLEAN.encode())[:-12],
    "a zip or a workbook": b"PK\x03\x04",
    "over a million characters": "x" * 2_000_000,
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(exported, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        exported(FAULTS[cause])
    assert str(refusal.value).startswith("tape.csv")
    assert str(refusal.value).isprintable()


def test_lines_are_still_named_and_sorted_across_batches(exported, monkeypatch):
    monkeypatch.setattr(tables, "BATCH", 1)
    assert exported(SPELLINGS["newest first"]) == CLEAN
    with pytest.raises(InputError, match="line 4"):
        exported(CLEAN.replace(",,1\n", ",,2\n"))


def test_a_market_id_stays_text_in_a_spreadsheet_and_reads_back(tmp_path):
    ids = ["'=1", "'tis", "-3.5 spread", "=1+1", 'a,"b"', "été"]
    write_tape(tape_of({"ts": 1, "market_id": name} for name in ids), tmp_path / "ids.csv")
    assert "\n1,'=1+1," in (tmp_path / "ids.csv").read_text()
    assert list(open_tape(tmp_path / "ids.csv").markets) == ids


@pytest.mark.parametrize("name", ["hockey-20min", "bitcoin-8h", "bitcoin-depth-9min"])
def test_real_tapes_keep_every_quote_through_parquet_and_csv(recordings, tmp_path, name):
    path = recordings / "tapes" / f"{name}.csv"
    tape = open_tape(path)
    with path.open() as file:
        given = [(int(r["ts"]), r["market_id"], r["bid"], r["ask"]) for r in csv.DictReader(file)]
    assert [(*r[:2], str(r.bid or ""), str(r.ask or "")) for r in rows_of(tape)] == given
    write_tape(tape, tmp_path / "tape.parquet")
    write_tape(open_tape(tmp_path / "tape.parquet"), tmp_path / "tape.csv")
    assert day_hashes(open_tape(tmp_path / "tape.csv")) == day_hashes(tape)
