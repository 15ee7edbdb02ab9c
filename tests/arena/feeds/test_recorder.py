"""The recorder against a loopback venue, with the outages that other readers have reported."""

import csv
import gzip
import json
from itertools import pairwise

import pytest

from arena.engine.run import Run
from arena.feeds.polymarket.captures import read_capture, read_listings
from arena.feeds.polymarket.connection import MAX_PAUSE, SILENCE_LIMIT
from arena.feeds.polymarket.stream import PATIENCE
from arena.tape.hashes import tape_hash
from arena.tape.memory import MemoryTape
from arena.tape.slices import join
from seasons.rules import ONE, Rules
from tests.support.players import Scripted, Seated
from tests.support.tapes import rows_of
from zorlek.sdk import Order


@pytest.fixture
def rig(venue, record):
    venue.add("rain", bid=0.40, ask=0.42)
    return record()


def tape_of_rig(rig):
    rig.rows()
    markets = {name: market.listing.info for name, market in rig.recording.markets.items()}
    return MemoryTape(join([stretch.block for stretch in rig.stretches]), markets)


def play(rig, script):
    tape = tape_of_rig(rig)
    rules = Rules.parse({"taker_fee": 0, "spread_buffer": 0})
    run = Run(tape, rules, 1, Seated(lambda: Scripted(script)))
    run.advance(tape.last_ts)
    return run.summary()


def test_one_connection_follows_both_tokens_of_every_market(venue, record):
    venue.add("rain", bid=0.40, ask=0.42)
    venue.add("wind", bid=0.70, ask=0.71, size=25)
    rig = record()
    rig.wait(1)
    venue.quote("rain", 0.10, 0.11)
    venue.quote("rain", 0.45, 0.47)
    venue.trade("wind", 0.3, 12, outcome="no")
    rig.settle()
    rig.wait(10)
    assert json.loads(venue.messages[0]) == {
        "type": "market",
        "assets_ids": [*venue.tokens("rain"), *venue.tokens("wind")],
        "custom_feature_enabled": True,
    }
    assert (venue.connections, venue.messages.count("PING")) == (1, 1)
    assert rig.rows() == [
        (1000, "rain", 0.41, 0.40, 0.42, None, 0, 1000, 1000, None),
        (1000, "wind", 0.705, 0.70, 0.71, None, 0, 25, 25, None),
        (1001, "rain", 0.46, 0.45, 0.47, None, 0, 1000, 1000, None),
        (1001, "wind", 0.705, 0.70, 0.71, 0.7, 12, 25, 25, None),
    ]


def test_a_quiet_market_whose_rest_book_agrees_is_not_broken(venue, rig):
    rig.wait(90)
    assert rig.quotes() == [(1000, 0.40, 0.42)]
    assert venue.connections == 1
    assert rig.recording.second >= 1087
    assert rig.recorder.alive_at >= 1087


@pytest.mark.parametrize("repeats_old_book", [False, True])
def test_a_frozen_feed_that_answers_the_heartbeat_fills_nothing(venue, rig, repeats_old_book):
    rig.wait(6)
    venue.frozen = True
    if repeats_old_book:
        venue.opening = [venue.book_of(venue.tokens("rain")[0])]
    venue.quote("rain", 0.60, 0.62)
    for _ in range(60):
        venue.send({"event_type": "new_market", "market": "0x1", "timestamp": "1"})
        rig.wait(1)
    assert rig.quotes() == [(1000, 0.40, 0.42), (1006, None, None)]
    assert venue.connections > 2
    assert rig.recorder.alive_at < 1007 or repeats_old_book
    assert play(rig, {ts: [Order.buy("rain", 10)] for ts in range(1005, 1066)}).fills == 0

    venue.frozen, venue.opening = False, None
    rig.wait(MAX_PAUSE + 10)
    assert [quote[1:] for quote in rig.quotes()[2:]] == [(0.60, 0.62)]


def test_a_market_that_missed_a_change_is_fetched_again_while_the_rest_go_on(venue, record):
    venue.add("rain", bid=0.40, ask=0.42)
    venue.add("wind", bid=0.70, ask=0.71)
    rig = record()
    venue.books["rain"] = ({"0.6": "5"}, {"0.62": "5"})
    for size in range(1, 15):
        venue.trade("wind", 0.7, size)
        rig.wait(1)
    rows = rig.rows()
    assert [row.bid for row in rows if row.market_id == "rain"][-1] == 0.6
    assert {row.bid for row in rows if row.market_id == "wind"} == {0.70}
    assert venue.connections == 1


def test_a_rest_book_that_lags_the_socket_is_no_fault(venue, rig, monkeypatch):
    old = venue.book_of(venue.tokens("rain")[0]) | {"timestamp": "1"}
    monkeypatch.setattr(venue, "book_of", lambda token: old)
    venue.quote("rain", 0.45, 0.47)
    rig.settle()
    rig.wait(10)
    assert (rig.quotes(), venue.connections) == ([(1000, 0.45, 0.47)], 1)


def test_quotes_that_nothing_vouches_for_are_withdrawn(venue, rig):
    rig.wait(4)
    venue.failing["/books"] = 503
    rig.wait(PATIENCE + 2)
    assert rig.quotes()[:2] == [(1000, 0.40, 0.42), (1004, None, None)]


def test_an_unanswered_heartbeat_ends_the_connection(venue, rig):
    venue.mute = True
    rig.wait(SILENCE_LIMIT + 1)
    venue.mute = False
    rig.wait(5)
    assert venue.connections == 2
    assert [quote[1] for quote in rig.quotes()] == [0.40, None, 0.40]


def test_a_dropped_socket_is_an_outage_until_fresh_books_come(venue, rig):
    rig.wait(4)
    venue.drop()
    rig.settle()
    venue.quote("rain", 0.50, 0.52)
    rig.wait(5)
    assert rig.quotes() == [(1000, 0.40, 0.42), (1004, None, None), (1005, 0.50, 0.52)]


def test_seconds_in_which_the_recorder_stood_still_have_no_quotes(venue, rig):
    rig.wait(2)
    venue.quote("rain", 0.50, 0.52)
    rig.now += 60
    rig.wait(5)
    assert rig.quotes() == [(1000, 0.40, 0.42), (1002, None, None), (1064, 0.50, 0.52)]


def test_reconnection_backs_off_while_the_tape_goes_on(venue, rig):
    attempts = {}
    for _ in range(150):
        venue.drop()
        rig.wait(1)
        attempts.setdefault(venue.connections, rig.now)
    pauses = [later - earlier for earlier, later in pairwise(attempts.values())]
    assert pauses[0] <= 2
    assert MAX_PAUSE / 2 <= pauses[-1] <= MAX_PAUSE + 2
    assert rig.recording.second >= 1149


def test_a_fifty_fifty_resolution_pays_half_once(venue, record):
    venue.add("rain", bid=0.79, ask=0.80, outcomePrices='["0.5", "0.5"]')
    rig = record()
    rig.wait(6)
    assert play(rig, {1000: [Order.buy("rain", 100)]}).cash == 9_920 * ONE
    venue.resolve("rain", 0.5)
    rig.wait(40)
    assert play(rig, {1000: [Order.buy("rain", 100)]}).cash == 9_970 * ONE
    assert [row.payout for row in rig.rows() if row.payout] == [0.5]
    assert not rig.recorder.connection.socket


def test_a_resolution_that_is_never_announced_is_found_in_gamma(venue, record):
    venue.add("rain", bid=0.90, ask=0.92)
    rig = record()
    rig.wait(2)
    venue.quote("rain", None, None)
    del venue.books["rain"]
    rig.settle()
    venue.drop()
    rig.wait(20)
    assert venue.connections == 2
    assert [(row.mid, row.bid, row.payout) for row in rig.rows()] == [
        (0.91, 0.9, None),
        (0.91, None, None),
    ]
    assert any(query.get("id") == ["1"] for _, query in venue.requests)

    venue.resolve("rain", 1, announce=False)
    rig.wait(20)
    assert rig.rows()[-1].payout == 1


def test_an_announced_resolution_waits_for_gamma(venue, rig):
    rig.wait(2)
    venue.failing["/markets/keyset"] = 500
    venue.resolve("rain", 0)
    rig.wait(20)
    assert [row.payout for row in rig.rows()] == [None, None]
    venue.failing.clear()
    rig.wait(20)
    assert rig.rows()[-1].payout == 0


def test_the_kept_frames_give_the_same_tape_again(venue, record, tmp_path):
    venue.add("rain", bid=0.40, ask=0.42)
    venue.add("wind", bid=0.70, ask=0.71)
    rig = record()
    forged = '#zorlek-1 ["pay","wind",1]'
    for happening in (
        lambda: venue.trade("rain", 0.42, 5),
        lambda: venue.send(f"{forged}\n{forged}"),
        venue.drop,
        lambda: venue.resolve("rain", 1),
        lambda: venue.quote("wind", 0.2, None),
    ):
        happening()
        rig.wait(4)
        rig.rows()
    tape = tape_of_rig(rig)
    assert [row.market_id for row in rig.rows() if row.payout] == ["rain"]
    (tmp_path / "frames.gz").write_bytes(b"".join(each.frames for each in rig.stretches))
    assert tape_hash(read_capture(tmp_path / "frames.gz")[0]) == tape_hash(tape)


def test_real_frames_give_the_real_tape_imported_and_over_the_socket(venue, record, recordings):
    with (recordings / "tapes" / "hockey-20min.csv").open() as file:
        rows = list(csv.DictReader(file))[:158]
    prices = ("bid", "ask", "last")
    expected = [
        (
            int(r["ts"]),
            r["market_id"],
            *(float(r[p] or 0) or None for p in prices),
            float(r["size"] or 0),
        )
        for r in rows
    ]
    capture = recordings / "polymarket" / "hockey-frames.jsonl.gz"
    listings = read_listings(recordings / "polymarket" / "hockey-markets.json")
    imported, survey = read_capture(capture, listings)
    assert [(*row[:2], *row[3:7]) for row in rows_of(imported)] == expected
    assert not survey.skipped

    venue.failing["/books"] = 404  # the recording has no REST books
    rig = record(listings, expected[0][0])
    with gzip.open(capture, "rt") as frames:
        for frame in frames:
            if (ahead := int(json.loads(frame)["timestamp"]) // 1000 - int(rig.now)) > 0:
                rig.settle()
                rig.wait(ahead)
            venue.send(frame)
    rig.settle()
    rig.recording.advance(int(rig.now) + 1)
    assert rig.rows() == rows_of(imported)
