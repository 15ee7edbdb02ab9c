"""The recorder follows a series: it finds new markets, subscribes, and lets paid ones go."""

import time

import pytest

from arena.feeds import discovery, row_builder
from arena.feeds.polymarket.captures import read_capture
from arena.tape.files import open_tape
from tests.support.command import zorlek
from tests.support.polymarket_gamma import iso, window
from tests.support.tapes import rows_of

T = 1_800_000_000


@pytest.fixture
def add(venue, monkeypatch):
    monkeypatch.setattr(discovery, "LIST_EVERY", 3)
    monkeypatch.setattr(discovery, "RETRY_AFTER", 1)
    venue.add_series("btc", "15m")

    def add(slug, enters=0, bid=0.4, **fields):
        """A window of 900 seconds, which is due on the tape `enters` seconds after T."""
        fields = {"series": "btc"} | window(T + enters + 900, T + enters + 1_800) | fields
        return venue.add(slug, bid, bid and bid + 0.02, **fields)

    return add


def entries(rig):
    firsts = {}
    for row in rig.rows():
        firsts.setdefault(row.market_id, row.ts - T)
    return firsts


def test_a_market_enters_a_windows_length_before_its_window(add, record, venue):
    add("now")
    add("next", enters=5, version="v2", feeSchedule={"rate": 0.05, "exponent": 1})
    rig = record(first_ts=T)
    rig.wait(4)
    assert venue.subscribed == set(venue.tokens("now"))
    rig.wait(5)
    assert entries(rig) == {"now": 0, "next": 5}
    assert rig.recording.infos["next"][-2:] == ("btc", 0.05)
    assert venue.connections == 1


def test_a_paid_market_is_let_go_and_the_socket_stays(add, record, venue):
    add("first", version="v2")
    add("second")
    rig = record(first_ts=T)
    rig.wait(2)
    venue.resolve("first", 1)
    rig.wait(8)
    assert [row.market_id for row in rig.rows() if row.payout == 1] == ["first"]
    assert (venue.subscribed, venue.connections) == (set(venue.tokens("second")), 1)


def test_recording_goes_on_after_a_time_with_no_open_market(add, record, venue):
    add("first")
    add("second", enters=12)
    rig = record(first_ts=T)
    rig.wait(2)
    venue.resolve("first", 0)
    rig.wait(15)
    assert entries(rig) == {"first": 0, "second": 12}


@pytest.mark.parametrize(
    "fields",
    [
        {"bid": None},
        {"active": False},
        {"enableOrderBook": False},
        {"endDate": iso(T + 10**6)},
        {"series": "eth"},
        {"event": "polyv2-test"},
    ],
)
def test_what_does_not_enter(add, record, venue, fields):
    add("good")
    add("other", **fields)
    venue.ignored = {"series_id", "end_date_max"}
    rig = record(first_ts=T)
    rig.wait(4)
    assert list(entries(rig)) == list(rig.recording.markets) == ["good"]


def test_through_a_gamma_outage_known_markets_enter_on_time_and_others_when_found(
    add, record, venue
):
    add("known", enters=4)
    rig = record(first_ts=T)
    venue.failing["/events/keyset"] = 403
    add("unknown", enters=4)
    rig.wait(8)
    venue.failing.clear()
    rig.wait(5)
    assert entries(rig) == {"known": 4, "unknown": 9}


def test_a_feed_with_no_market_and_no_listing_is_not_alive(add, record, venue):
    rig = record(first_ts=T)
    venue.failing["/events/keyset"] = 403
    rig.wait(9)
    assert rig.finder.alive_at == T + 3


def test_markets_wait_for_room_on_a_full_tape(add, record, venue, monkeypatch):
    monkeypatch.setattr(row_builder, "MAX_OPEN_MARKETS", 1)
    add("first")
    add("second", enters=1)
    rig = record(first_ts=T)
    rig.wait(3)
    venue.resolve("first", 1)
    rig.wait(9)
    [paid_at] = [row.ts - T for row in rig.rows() if row.payout is not None]
    assert entries(rig)["second"] > paid_at


def test_a_renamed_market_does_not_enter_twice(add, record):
    market = add("first")
    rig = record(first_ts=T)
    market["slug"] = "renamed"
    rig.wait(6)
    assert list(entries(rig)) == ["first"]


def test_the_frames_give_the_same_rolling_tape(add, record, venue, tmp_path):
    for slug, enters, bid in (("z", 0, 0.4), ("bookless", 1, None), ("a", 3, 0.6)):
        add(slug, enters, bid)
    rig = record(first_ts=T)
    rig.wait(4)
    venue.drop()
    venue.resolve("z", 1)
    rig.wait(9)
    rows = rig.rows()
    (tmp_path / "frames.gz").write_bytes(b"".join(each.frames for each in rig.stretches))
    again, _ = read_capture(tmp_path / "frames.gz")
    assert (rows_of(again), again.markets) == (rows, rig.recording.infos)


def test_the_command_records_a_series(venue, tmp_path):
    now = int(time.time())
    venue.add_series("btc", "15m")
    venue.add("up", 0.4, 0.42, series="btc", **window(now + 60, now + 960))
    done = zorlek("tape", "record", "--series", "btc", "--minutes", 0.05, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    tape = open_tape(tmp_path / "recorded.parquet")
    assert (tape.markets["up"].series, rows_of(tape)[0].bid) == ("btc", 0.4)
