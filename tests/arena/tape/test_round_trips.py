"""A rolling tape keeps its facts, step and signals wherever it goes, or is refused."""

from random import Random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from arena.tape.block import Described, MarketInfo
from arena.tape.disguise import Disguised
from arena.tape.files import open_tape, write_tape
from arena.tape.hashes import day_hashes
from arena.tape.memory import tape_of
from arena.tape.parts import cut_tape
from arena.tape.signals import NO_SIGNALS, Signal
from arena.tape.simulated_series import simulate_rolling
from arena.tape.slices import join
from tests.support.command import zorlek
from zorlek.lib.errors import InputError
from zorlek.research import read_tape
from zorlek.research.backtests.tapes import source_of


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("rolling") / "tape.parquet"
    write_tape(simulate_rolling(0.3, 5, pace=3_600), path)
    return path


def content(tape):
    return dict(tape.markets), tape.step, list(tape.signals), day_hashes(tape)


def saved(frame, path):
    frame.to_parquet(path.with_name("copy.parquet"))
    return path.with_name("copy.parquet")


def imported(path, *options):
    zorlek("tape", "import", path, *options, "--out", path.with_suffix(".tape"), check=True)
    return path.with_suffix(".tape")


def as_polars_gives_it(table):
    """With no metadata, and its categorical columns as dictionaries of string views."""
    views = pa.dictionary(pa.uint32(), pa.string_view())
    kinds = [views if pa.types.is_dictionary(kind) else kind for kind in table.schema.types]
    return table.cast(pa.schema(zip(table.column_names, kinds, strict=True)))


TRIPS = {
    "table": read_tape,
    "frame": lambda path: read_tape(path).to_pandas().query("ts > 0"),
    "saved frame": lambda path: saved(read_tape(path).to_pandas(), path),
    "read by pandas": pd.read_parquet,
    "read by pyarrow": pq.read_table,
    "saved by pandas": lambda path: saved(pd.read_parquet(path), path),
    "imported from pandas": lambda path: imported(saved(pd.read_parquet(path), path)),
}


@pytest.mark.parametrize("trip", TRIPS.values(), ids=TRIPS)
def test_a_trip_through_a_table_changes_nothing(path, trip):
    tape, back = open_tape(path), source_of(trip(path))
    assert (content(back), back.origin) == (content(tape), tape.origin)


def test_a_table_with_no_metadata_keeps_its_facts_and_is_refused_for_its_signals(path):
    bare = as_polars_gives_it(read_tape(path))
    with pytest.raises(InputError, match="has lost them"):
        source_of(bare)
    tape, back = open_tape(path), source_of(bare.drop_columns("has_signals"))
    assert content(back) == content(Described(tape, {}, signals=NO_SIGNALS))


def test_the_rows_of_a_tape_file_alone_are_refused(path):
    as_polars_reads_it = as_polars_gives_it(pq.read_table(path))
    merged = pd.read_parquet(path).merge(pd.DataFrame({"weight": [1]}), how="cross")
    for bare in (as_polars_reads_it, merged):
        with pytest.raises(InputError, match="without its events, signals and step"):
            source_of(bare)
    prices = source_of(as_polars_reads_it.drop_columns("mid"))
    assert prices.markets.keys() == open_tape(path).markets.keys()


def test_an_export_needs_a_file_for_its_signals_and_imports_to_the_same_tape(path, tmp_path):
    prices, signals = tmp_path / "prices.csv", tmp_path / "signals.csv"
    assert "add --signals" in zorlek("tape", "export", path).stderr
    with pytest.raises(InputError, match="cannot hold this tape's signals"):
        write_tape(open_tape(path), prices)
    prices.write_text(zorlek("tape", "export", path, "--signals", signals, check=True).stdout)
    with pytest.raises(InputError, match="has lost them"):
        open_tape(prices)
    assert content(open_tape(imported(prices, "--signals", signals))) == content(open_tape(path))


def test_a_csv_keeps_facts_that_look_like_formulas_as_text(tmp_path):
    facts = {"=m": MarketInfo("=1+1", ("@a", "b"), 99, "-e", True, 0.01, "+s", 0.07)}
    tape = tape_of([{"ts": 60, "market_id": "=m", "bid": 0.4, "ask": 0.5}], markets=facts)
    write_tape(tape, tmp_path / "tape.csv")
    assert not any(f",{sign}" in (tmp_path / "tape.csv").read_text() for sign in "=+-@")
    assert open_tape(tmp_path / "tape.csv").markets == facts


@pytest.mark.parametrize("seed", range(3))
def test_a_part_stays_on_the_grid_and_opens_with_the_signals_that_stood(path, seed):
    tape = open_tape(path)
    part = cut_tape(tape, Random(seed).randrange(tape.first_ts, tape.last_ts - 60))
    stood = {s.market_id: s.value for s in tape.signals if s.ts <= part.first_ts}
    opening = {s.market_id: s.value for s in part.signals if s.ts == part.first_ts}
    assert opening == {name: value for name, value in stood.items() if name in part.markets}
    assert ((part.first_ts - tape.first_ts) % 60, part.step) == (0, 60)
    assert part.markets.items() <= tape.markets.items()


def test_a_disguise_renames_series_and_flips_no_market_that_is_exclusive_or_has_a_signal():
    facts = {
        "one": MarketInfo(event="cup", exclusive=True, series="cups", fee_rate=0.07),
        "told": MarketInfo(series="cups"),
        "free": MarketInfo(),
    }
    rows = [{"ts": 0, "market_id": name, "bid": 0.1, "ask": 0.12} for name in facts]
    tape = tape_of(rows, markets=facts, signals=[Signal(0, "tip", 0.3, "told")])
    bids = set()
    for seed in range(8):
        hidden = Disguised(tape, Random(seed))
        [signal] = hidden.signals
        for (name, info), bid in zip(
            hidden.markets.items(), join([*hidden.blocks()]).bid, strict=True
        ):
            bids.add((info.series, info.fee_rate, name == signal.market_id, int(bid)))
    assert bids == {
        ("series-1", 0.07, False, 100_000),
        ("series-1", None, True, 100_000),
        (None, None, False, 100_000),
        (None, None, False, 880_000),
    }
