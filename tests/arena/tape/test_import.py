import gzip
import json
import shlex
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from arena.feeds.polymarket import archive
from arena.tape.files import open_tape, write_tape
from arena.tape.hashes import tape_hash
from arena.tape.importer.dataframes import record_batches
from arena.tape.memory import tape_of
from tests.support.tapes import rows_of
from zorlek.cli.tape import app
from zorlek.lib import tables
from zorlek.lib.errors import InputError

T = 1772928000  # 2026-03-08
RAIN = [(0, "rain", 0.4, 0.42), (60, "rain", 0.45, 0.47)]
ASSUMED_RAIN = [RAIN[0], (60, "rain", 0.4, 0.47)]
CONDITION, OTHER = "0x" + "a" * 64, "0x" + "b" * 64
GAMMA = [
    {
        "slug": "rain",
        "conditionId": CONDITION,
        "question": "Rain?",
        "outcomes": '["Wet", "Dry"]',
        "clobTokenIds": '["22", "11"]',
    }
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Writes the files and imports them. What the command said is in `run.said`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gamma.json").write_text(json.dumps(GAMMA))

    def run(arguments, **files):
        for name, content in files.items():
            if isinstance(content, pa.Table):
                pq.write_table(content, name, row_group_size=2)
            else:
                (tmp_path / name).write_text(content)
        words = ["import", "--out", "out.parquet", *shlex.split(arguments)]
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        run.said = result.output
        return None if ".csv" in arguments else open_tape("out.parquet")

    return run


def quotes(tape):
    return [(row.ts - T, row.market_id, row.bid, row.ask) for row in rows_of(tape)]


def table(header, *rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def book(ts, token, bids, asks):
    bids, asks = ([{"price": p, "size": s} for p, s in side] for side in (bids, asks))
    head = {"market": CONDITION, "asset_id": token, "timestamp": f"{ts}000"}
    return head | {"bids": bids, "asks": asks, "last_trade_price": "0.59"}


RECORDS = [
    {"timestamp": T + ts, "slug": name, "best_bid": bid, "best_ask": ask}
    for ts, name, bid, ask in RAIN
]
TYPED = pa.table(
    {
        "Timestamp": pa.array([T * 10**9, (T + 60) * 10**9], pa.timestamp("ns", "Asia/Tokyo")),
        "slug": pa.array(["rain", "rain"]).dictionary_encode(),
        "yes_bid": [Decimal("0.40"), Decimal("0.45")],
        "yes_ask": pa.array([0.42, 0.47], pa.float32()),
        "payout": [None, None],
    }
)
SAME = {
    "csv": table("timestamp,slug,best_bid,best_ask", *(each.values() for each in RECORDS)),
    "json lines": lines(*RECORDS),
    "json with an error reply": lines(RECORDS[0], {"error": "no book"}, RECORDS[1]),
    "json document": json.dumps(RECORDS, indent=2),
    "parquet": pa.Table.from_pylist(RECORDS),
    "typed parquet": TYPED,
    "both outcomes": table(
        "ts,slug,side,best_bid,best_ask",
        (T, "rain", "DOWN", 0.58, 0.6),
        (T + 60, "rain", "UP", 0.45, 0.47),
        (T + 60, "rain", "DOWN", 0.53, 0.55),
    ),
    "a side that is not the prices'": table(
        "ts,slug,side,up_bid,up_ask",
        (T, "rain", "DOWN", 0.4, 0.42),
        (T + 60, "rain", "UP", 0.45, 0.47),
    ),
    "events": table(
        "ts,slug,event_type,best_bid,best_ask",
        (T, "rain", "price_change", 0.4, 0.42),
        (T + 30, "rain", "last_trade_price", "", ""),
        (T + 60, "rain", "price_change", 0.45, 0.47),
    ),
}


@pytest.mark.parametrize("kind", SAME)
def test_usual_names_need_no_map(run, kind):
    assert quotes(run("f", f=SAME[kind])) == RAIN


def test_files_of_any_kind_and_order_make_one_tape(run):
    whole = tape_hash(run("f", f=SAME["csv"]))
    tape = run("a b", a=lines(RECORDS[1]), b=pa.Table.from_pylist(RECORDS[:1]))
    assert tape_hash(tape) == whole


def test_a_key_may_first_appear_in_a_later_batch(run, monkeypatch):
    monkeypatch.setattr(tables, "BATCH", 1)
    paid = {"timestamp": T + 90, "slug": "rain", "payout": 1}
    assert rows_of(run("f", f=lines(*RECORDS, paid)))[-1].payout == 1


UNUSUAL = {
    "wall_clock_time, Contract, no_bid, top buy, offer": table(
        "Prices\nwall_clock_time,Contract,no_bid,top buy,offer",
        (T, "rain", 0.58, 0.4, 0.42),
        (T + 60, "rain", 0.53, 0.45, 0.47),
    ),
    "t, p": table("t,p", (T, 0.41), (T + 60, 0.46)),
    "ts, slug, quote.bid, quote.ask": lines(
        *({"ts": T + ts, "slug": m, "quote": {"bid": b, "ask": a}} for ts, m, b, a in RAIN)
    ),
}


@pytest.mark.parametrize("columns", UNUSUAL)
def test_a_refusal_lists_the_columns_and_a_command_that_works(run, columns):
    with pytest.raises(InputError, match=f"Its columns are {columns}. Try: ") as refusal:
        run("rain", rain=UNUSUAL[columns])
    command = str(refusal.value).split("zorlek tape import")[1]
    assert quotes(run(command)) == (ASSUMED_RAIN if "--spread" in command else RAIN)


def test_one_price_is_quoted_in_time_order_across_files_and_outcomes(run):
    header = "ts,slug,outcome,price"
    late = table(header, (T + 60, "rain", "No", 0.54), (T + 60, "rain", "Yes", 0.46))
    early = table(header, (T, "rain", "Yes", 0.41), (T, "rain", "No", 0.59))
    assert quotes(run("late early --spread 0.02", late=late, early=early)) == ASSUMED_RAIN


def test_one_price_gets_a_spread_and_the_tape_says_so(run):
    prices = table("ts,slug,fair,bid,ask", (T, "rain", 0.41, 0, 0), (T + 60, "rain", 0.46, 0, 0))
    tape = run("f --map price=fair --spread 0.02", f=prices)
    assert quotes(tape) == ASSUMED_RAIN
    assert [(row.last, row.size) for row in rows_of(tape)] == [(0.41, 0), (0.46, 0)]
    assert "The median spread is 0.02." in run.said
    assert (tape.origin.filled_in, tape.origin.spread) == (("spread",), 0.02)
    run("f --map price=fair --spread 0.02 --out out.csv")
    assert "A CSV cannot say what was assumed (spread)" in run.said
    assert run("g --spread 0.1", g=SAME["csv"]).origin.filled_in == ()


def test_a_file_with_a_tapes_own_names_is_read_by_those_alone(run):
    own = table("ts,market_id,bid,ask,outcome,last_price", (T, CONDITION, 0.4, 0.42, "No", 0.3))
    [row] = rows_of(run("f --markets gamma.json", f=own))
    assert (row.market_id, row.bid, row.last) == (CONDITION, 0.4, None)
    assert "Ignored: outcome, last_price." in run.said


def test_saved_books_give_the_best_levels_of_the_yes_side(run):
    yes = book(T, "22", [("0.1", "9"), ("0.4", "5")], [("0.9", "9"), ("0.42", "7")])
    no = book(T + 60, "11", [("0.53", "2"), ("0.2", "9")], [("0.55", "3"), ("0.54", "0")])
    tape = run("a b --markets gamma.json", a=json.dumps(yes, indent=1), b=lines([no]))
    assert quotes(tape) == RAIN
    assert [(r.bid_size, r.ask_size, r.last) for r in rows_of(tape)] == [(5, 7, None), (3, 2, None)]
    assert tape.markets["rain"].question == "Rain?"
    assert quotes(run("a b")) == [(0, CONDITION, 0.58, 0.6), (60, CONDITION, 0.53, 0.55)]
    assert "Nothing names the YES" in run.said


@pytest.mark.parametrize(
    ("results", "paid_at", "payout"),
    [
        (table("slug,winner,resolved_at", ("rain", "No", T + 61)), 61, 0),
        (table("condition_id,winner", (CONDITION, "wet"), ("wind", "yes")), 61, 1),
        (lines({"market_id": "rain", "payout": 0.25, "ts": T + 30}), 30, 0.25),
        (table("slug,result,date", ("rain", "Up", "2026-03-08")), 86_399, 1),
    ],
)
def test_resolutions_pay_and_no_quote_stands_while_one_is_awaited(run, results, paid_at, payout):
    tape = run("f --resolutions r --markets gamma.json", f=SAME["csv"], r=results)
    *before, last = rows_of(tape)
    assert (last.ts - T, last.payout) == (paid_at, payout)
    assert (before[-1].bid is None) == (paid_at > 61)
    assert tape.origin.filled_in == (("payout time",) if "wet" in results else ())


def hour(*events):
    rows = [
        dict.fromkeys(archive.COLUMNS)
        | {"timestamp_received": datetime.fromtimestamp(T + ts, UTC), "market": market.encode()}
        | {"asset_id": token, "event_type": kind, **rest}
        for market, token, ts, kind, rest in events
    ]
    price = pa.decimal128(9, 4)
    types = {"timestamp_received": pa.timestamp("ms", "UTC"), "market": pa.binary(66)}
    types["timestamp"] = types["timestamp_received"]
    types |= {"price": price, "best_bid": price, "best_ask": price, "size": pa.decimal128(18, 6)}
    schema = pa.schema([(name, types.get(name, pa.string())) for name in archive.COLUMNS])
    return pa.Table.from_pylist(rows, schema)


def test_the_archive_is_filtered_put_in_time_order_and_carried_across_hours(run, monkeypatch):
    levels = {"bids": '[["0.3","8"],["0.4","5"]]', "asks": '[["0.42","7"]]'}
    trade = {"price": Decimal("0.58"), "size": Decimal(3), "side": "BUY"}
    change = {"price": Decimal("0.4"), "size": Decimal(0), "side": "BUY"}
    change |= {"best_bid": Decimal("0.3"), "best_ask": Decimal("0.42")}
    first = hour(
        (CONDITION, "11", 5, "last_trade_price", trade),
        (CONDITION, "22", 0, "book", levels),
        (OTHER, "33", 1, "book", levels),
    )
    second = hour((CONDITION, "22", 3600, "price_change", change))
    tape = run("b a --markets gamma.json", a=first, b=second)
    assert [(r.ts - T, r.market_id, r.bid, r.bid_size, r.last) for r in rows_of(tape)] == [
        (0, "rain", 0.4, 5, None),
        (5, "rain", 0.4, 5, 0.42),
        (3600, "rain", 0.3, 8, 0.42),
    ]
    assert "PMXT" in tape.origin.source
    assert list(run(f"a b --market {OTHER}").markets) == [OTHER]
    with pytest.raises(InputError, match="a slug needs --markets"):
        run("a --market rain")
    monkeypatch.setattr(archive, "MAX_UNFILTERED", 2)
    with pytest.raises(InputError, match="Choose markets"):
        run("a")


def test_archive_rows_received_together_are_put_in_the_venues_order(run):
    def bid(size, ms):
        sent = datetime.fromtimestamp(T + ms / 1000, UTC)
        change = {"price": Decimal("0.41"), "size": Decimal(size), "side": "BUY", "timestamp": sent}
        return CONDITION, "22", 1, "price_change", change

    levels = {"bids": '[["0.4","5"]]', "asks": '[["0.42","7"]]'}
    cancelled_first = hour((CONDITION, "22", 0, "book", levels), bid(0, 900), bid(9, 800))
    assert [row.bid for row in rows_of(run("a --markets gamma.json", a=cancelled_first))] == [0.4]


def test_two_captures_join_with_an_outage_between(run):
    frames = [
        book(T + ts, "22", [(bid, 1)], [(ask, 1)]) | {"event_type": "book"}
        for ts, _, bid, ask in RAIN
    ]
    tape = run("b a --markets gamma.json --outage-after 9", a=lines(frames[0]), b=lines(frames[1]))
    assert quotes(tape) == [RAIN[0], (1, "rain", None, None), RAIN[1]]


def test_no_quote_stands_through_a_missing_hour_of_the_archive(run):
    levels = {"bids": '[["0.4","5"]]', "asks": '[["0.42","7"]]'}
    first, third = (hour((CONDITION, "22", ts, "book", levels)) for ts in (3_599, 7_200))
    tape = run("a c --markets gamma.json", a=first, c=third)
    assert [row[::2] for row in quotes(tape)] == [(3_599, 0.4), (3_600, None), (7_200, 0.4)]
    assert "taken for outages" in run.said


def test_no_quote_stands_between_two_tapes(run):
    for name, ts in (("early", T), ("late", T + 61)):
        row = {"ts": ts, "market_id": "rain", "bid": 0.4, "ask": 0.42}
        write_tape(tape_of([row]), Path(f"{name}.parquet"))
    tape = run("late.parquet early.parquet")
    assert [row[::2] for row in quotes(tape)] == [(0, 0.4), (1, None), (61, 0.4)]


@pytest.mark.parametrize("kind", [{}, {"event_type": "book"}])
def test_a_result_is_refused_where_yes_was_guessed(run, kind):
    books = lines(*(book(T, token, [("0.4", 1)], [("0.6", 1)]) | kind for token in ("11", "22")))
    results = table("market_id,payout", (CONDITION, 1))
    with pytest.raises(InputError, match="could pay the loser"):
        run("f --resolutions r", f=books, r=results)
    assert rows_of(run("f --resolutions r --markets gamma.json"))[-1].payout == 1


NO_ONLY = table("ts,slug,outcome,bid,ask", (T, "rain", "No", 0.4, 0.42))
FAULTS = {
    "could name the winner": ("f", NO_ONLY),
    "over two tokens": ("f", table("ts,slug,token,bid,ask", *((T, "a", n, 0, 1) for n in "123"))),
    "line 2: best_bid '58' must": ("f", SAME["both outcomes"].replace("0.58", "58")),
    "price '41' must be a price": ("f --spread 0.02", table("ts,slug,price", (T, "a", 41))),
    "--spread is in dollars": ("f --spread 2", SAME["csv"]),
    "no column called best_bdi.*--map bid=best_bid": ("f --map bid=best_bdi", SAME["csv"]),
    "must be COLUMN=THEIRS": ("f --map best_bid=bid", SAME["csv"]),
    "line 1 is not valid JSON": ("f", "# March\n" + SAME["json lines"]),
    "line 2 is not valid JSON": ("f", SAME["json lines"][:-9]),
    "line 1: bids .* must be a price.*--cents": ("f", lines(book(T, "1", [("40", "1")], []))),
    "No file has a market called 'wind'": ("f --market rain --market wind", SAME["csv"]),
    "none of the tape's markets": ("g --resolutions f", table("slug,payout", ("wind", 1))),
    "another result": ("g --resolutions f", table("slug,payout", ("rain", 1), ("rain", 0))),
    "before its first price": ("g --resolutions f", table("slug,payout,ts", ("rain", 1, T - 1))),
    "'Lakers' must be yes, no": ("g --resolutions f", table("slug,winner", ("rain", "Lakers"))),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_what_cannot_be_read_safely_is_refused_with_its_cause(run, tmp_path, cause):
    arguments, content = FAULTS[cause]
    with pytest.raises(InputError, match=cause):
        run(arguments, f=content, g=SAME["csv"])
    assert not (tmp_path / "out.parquet").exists()


@pytest.mark.parametrize(
    "ts", ["20260308", "20260308.0", "202603080000", "20260308000000", "20260308000000250"]
)
def test_digits_that_spell_a_date_are_that_date(run, ts):
    assert run("f", f=table("ts,market_id,bid,ask", (ts, "a", 0.4, 0.5))).first_ts == T


def test_so_are_they_in_parquet(run):
    assert run("f", f=pa.Table.from_pylist([RECORDS[0] | {"timestamp": 20260308}])).first_ts == T


@pytest.mark.parametrize(
    "ts", ["20261308", "2026030812", "260308", "08032026", "3082026", "202603", "46089"]
)
def test_digits_that_may_be_a_date_are_refused(run, ts):
    with pytest.raises(InputError, match=f"line 2: ts '{ts}' .*date"):
        run("f", f=table("ts,market_id,bid,ask", (ts, "a", 0.4, 0.5)))


@pytest.mark.parametrize("ts", [46089, 20260308, 2026030812])
def test_a_count_of_seconds_may_pass_through_such_digits(run, ts):
    times = [ts, ts + 1_009_950, ts + 2_009_950]
    tape = run("f", f=table("ts,market_id,bid,ask", *((each, "a", 0.4, 0.5) for each in times)))
    assert [row.ts for row in rows_of(tape)] == times


def test_batches_hold_little_text_however_long_the_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BATCH_TEXT", 2_500)
    path = tmp_path / "wide.csv.gz"
    path.write_bytes(gzip.compress(table("a,b", *[("x", "y" * 1_000)] * 6).encode()))
    assert [len(rows.lines) for rows in tables.read_table(path, ["a"])] == [6]
    assert [len(rows.lines) for rows in tables.read_table(path, ["b"])] == [3, 3]
    path.write_text("a,b\n" + '"\n",' * 1_000)
    with pytest.raises(InputError, match="a row has over 2,500 characters"):
        list(tables.read_table(path, ["a"]))
    pq.write_table(pa.table({"a": ["y" * 100_000] * 200}), path)
    assert sum(batch.nbytes for batch in record_batches(str(path), ["a"], "wide")) < 200_000
