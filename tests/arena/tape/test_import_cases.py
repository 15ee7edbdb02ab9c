"""Ordinary files that could be read as another tape are read right, or refused with the cause."""

import pytest

from arena.feeds.importing import ImportOptions, import_tape
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError

T = 1780272000  # 2026-06-01
HOUR = 3_600
HEAD = "timestamp,slug,best_bid,best_ask"
PLAIN = f"{HEAD}|{T},fog,0.3,0.32|{T + 60},fog,0.5,0.52"
FOG = [(0, "fog", 0.3, 0.32), (60, "fog", 0.5, 0.52)]
LOCAL = "Time (ET),slug,bid,ask|2026-05-31 20:00,fog,0.3,0.32|2026-05-31 20:01,fog,0.5,0.52"
CENTS = f"{HEAD}|{T},fog,30,32|{T + 60},fog,50,52"
BARS = f"timestamp,slug,open,close|{T},fog,0.1,0.5|{T + HOUR},fog,0.5,0.5"
SPLIT = "Date,Time,slug,bid,ask|2026-06-01,00:00,fog,0.3,0.32|2026-06-01,00:01,fog,0.5,0.52"
FALL_BACK = HEAD + "".join(f"|2026-11-01 01:{at},fog,0.3,0.{at + 30}" for at in (15, 45, 10, 40))
SIDES = "timestamp,slug,outcome_name,best_bid,best_ask"


@pytest.fixture
def imported(tmp_path):
    """A bar ends a line, in the prices and in any other table."""

    def write(name, text):
        (tmp_path / name).write_text(text.replace("|", "\n") + "\n")
        return tmp_path / name

    def imported(prices, **options):
        for name in options.keys() & {"resolutions", "markets", "signals"}:
            options[name] = write(f"{name}.csv", options[name])
        return import_tape([write("prices.csv", prices)], ImportOptions(**options))

    return imported


def quotes(tape):
    return [(row.ts - T, row.market_id, row.bid, row.ask) for row in rows_of(tape)]


SAME = {
    "an offset": (
        f"{HEAD}|2026-06-01 02:00 GMT+0200,fog,0.3,0.32|2026-06-01 02:01 GMT+0200,fog,0.5,0.52",
        {},
    ),
    "both outcomes": (f"{SIDES}|{T},fog,Yes,0.3,0.32|{T + 60},fog,No,0.48,0.5", {}),
    "newest first": (f"{HEAD}|{T + 60},fog,0.5,0.52|{T + 60},fog,0.4,0.42|{T},fog,0.3,0.32", {}),
    "a date and a time": (SPLIT, {}),
    "the date mapped": (SPLIT, {"maps": ["ts=Date"]}),
    "a zone": (LOCAL, {"timezone": "America/New_York"}),
    "full-width brackets": (
        LOCAL.replace("(ET)", "\uff08ET\uff09"),
        {"timezone": "America/New_York"},
    ),
    "cents": (CENTS, {"cents": True}),
    "a second header": (f"{HEAD}|{T},fog,0.3,0.32|{HEAD}|{T + 60},fog,0.5,0.52", {}),
}


@pytest.mark.parametrize("kind", SAME)
def test_it_gives_the_plain_files_tape(imported, kind):
    prices, options = SAME[kind]
    assert quotes(imported(prices, **options).tape) == FOG


@pytest.mark.parametrize(
    ("prices", "options", "cause"),
    [
        (f"{HEAD}|{T},fog,0.32,0.3", {}, "sides look swapped"),
        (f"{HEAD},payout|{T},fog,0.3,0.32,1|{T + 60},fog,0.5,0.52,1", {}, "from its first row"),
        (f"timestamp,token_id,bid,ask|{T},2.5E+76,0.3,0.32", {}, "a spreadsheet rounded"),
        (LOCAL, {}, "Give --timezone"),
        (LOCAL.replace("(ET)", "\uff08ET\uff09"), {}, "Give --timezone"),
        (FALL_BACK, {}, "Give --timezone"),
        (CENTS, {}, "with --cents"),
        (PLAIN, {"cents": True}, "Leave out --cents"),
        (BARS, {"maps": ["price=close"], "spread": 0.02}, "--bars start"),
        (f"{SIDES}|{T},fog,Yes,0.3,0.32|{T},FOG,No,0.68,0.7", {}, "'FOG' is also written 'fog'"),
        (f"{HEAD}|{T},caf\u00e9,0.3,0.32|{T},cafe\u0301,0.3,0.32", {}, "accents encoded"),
        (f"{SPLIT}|Total,,,0.8,1.84", {}, "line 4: Date Time"),
        (PLAIN, {"resolutions": "slug,payout"}, "no row with a result"),
        (PLAIN, {"markets": "slug,question"}, "has no rows"),
    ],
)
def test_a_refusal_names_the_cause(imported, prices, options, cause):
    with pytest.raises(InputError, match=cause):
        imported(prices, **options)


@pytest.mark.parametrize(
    ("prices", "results", "payout"),
    [
        (PLAIN, "slug,outcome,winner|fog,No,True", 0),
        (PLAIN, "slug,payout,ts|fog,1,2026-06-01 03:00 GMT+0200", 1),
        (f"{SIDES}|{T},fog,Ants,0.3,0.32|{T},fog,Bees,0.68,0.7", "slug,winner|fog,Ants", 1),
    ],
)
def test_the_stated_winner_is_paid(imported, prices, results, payout):
    last = rows_of(imported(prices, resolutions=results).tape)[-1]
    assert last.payout == payout
    assert last.ts <= T + HOUR


@pytest.mark.parametrize(
    "prices",
    [
        f"ts,slug,up_best_bid,up_best_bid_size,up_best_ask,up_best_ask_size|{T},fog,0.3,4,0.32,9",
        f"""ts,slug,bids,asks|{T},fog,"[{{'price': '0.3', 'size': '4'}}]","[(0.32, 9)]\"""",
    ],
)
def test_depth_is_kept(imported, prices):
    [row] = rows_of(imported(prices).tape)
    assert (row.bid, row.ask, row.bid_size, row.ask_size) == (0.3, 0.32, 4, 9)


def test_a_question_loses_its_control_characters(imported):
    tape, _ = imported(PLAIN, markets="slug,question|fog,Fog\x1b[2J\0 today?")
    question = tape.markets["fog"].question
    assert (question.isprintable(), question[:3], question[-6:]) == (True, "Fog", "today?")


def test_a_repeated_hour_keeps_its_order(imported):
    rows = rows_of(imported(FALL_BACK, timezone="America/New_York").tape)
    assert [(row.ts - rows[0].ts) // 60 for row in rows] == [0, 30, 55, 85]


def test_a_bars_close_shows_at_its_end(imported):
    tape, _ = imported(BARS, maps=["price=close"], spread=0.02, bars="start")
    assert quotes(tape)[0] == (HOUR, "fog", 0.49, 0.51)


def test_each_column_may_be_a_market(imported):
    tape, _ = imported(f"Date (UTC),Timestamp (UTC),Fog,Sun|06-01-2026,{T},0.3,0.7", spread=0.02)
    assert quotes(tape) == [(0, "Fog", 0.29, 0.31), (0, "Sun", 0.69, 0.71)]


def test_every_row_and_column_is_accounted_for(imported):
    rows = [(0, 0.1, ""), (0, 0.3, ""), (1, 0.6, ""), (2, 0.3, ""), (3, 0.3, 1), (4, 0.3, "")]
    lines = "".join(f"|{T + ts},fog,{bid},0.5,{payout},x" for ts, bid, payout in rows)
    columns, fates = imported(f"{HEAD},payout,host{lines}").notes[-2:]
    assert columns.endswith("Ignored: host.")
    for fate in ("read: 6", "3 kept", "1 replaced", "1 voided", "1 after a payout"):
        assert fate in fates
