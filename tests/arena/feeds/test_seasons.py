"""A live season's feed, from choosing its universe to its finished tape."""

import random
import time
from datetime import timedelta
from threading import Event, Thread

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from arena.feeds import live_tapes
from arena.feeds.jobs import prepare_feeds
from arena.feeds.polymarket.captures import read_capture
from arena.feeds.service import record_feeds
from arena.models import Tape
from arena.tape.hashes import tape_hash
from arena.tape.memory import tape_of
from arena.tape_store.chunks import StoredTape, seal
from arena.tape_store.compaction import compact_tapes
from seasons.models import UniverseChoice
from tests.support.rows import make_season
from tests.support.tapes import rows_of
from tests.support.threads import in_background
from tests.support.waiting import wait_for
from zorlek.lib import store
from zorlek.lib.leases import claim

SECOND = timedelta(seconds=1)


def universe(season, stage):
    return [market.market_id for market in season.markets.filter(stage=stage)]


def test_the_universe_is_chosen_for_each_stage_and_then_fixed(db, venue):
    season = make_season()
    venue.add("first")
    venue.add("ends-early", endDate=season.closes.isoformat())
    prepare_feeds(season.window_closes - live_tapes.LEAD - SECOND)
    assert not Tape.objects.exists()
    prepare_feeds(season.window_closes - live_tapes.LEAD)
    venue.add("second")
    prepare_feeds(season.window_closes)
    prepare_feeds(season.live_starts)
    venue.add("third")
    prepare_feeds(season.live_starts + SECOND)
    assert universe(season, "shakedown") == ["first"]
    assert universe(season, "live") == ["first", "second"]
    spans = season.tapes.order_by("first_ts").values_list("first_ts", "last_ts")
    edges = [
        int(at.timestamp()) for at in (season.window_closes, season.live_starts, season.closes)
    ]
    assert list(spans) == [(edges[0], edges[1] - 1), (edges[1], edges[2] - 1)]


def test_the_live_tape_and_a_resumed_recorder_have_each_markets_facts(db, venue):
    season = make_season()
    venue.add("rain", events=[{"slug": "weather"}], negRisk=True, orderPriceMinTickSize=0.001)
    prepare_feeds(season.live_starts)
    tape = season.tapes.get()
    info = StoredTape(tape).markets["rain"]
    assert (info.event, info.exclusive, info.tick_size) == ("weather", True, 0.001)
    assert live_tapes.resumed(tape, []).markets["rain"].listing.info[3:] == info[3:]


def test_one_worker_chooses_among_46000_markets_on_a_slow_gamma(on_postgres, venue):
    season, rng = make_season(), random.Random(0)
    for rank in rng.sample(range(1, 46_001), 46_000):
        volume = 10**9 / rank  # a thousand markets have traded over a million
        venue.add(f"m{rank}", volumeNum=volume, volume1wk=volume * rng.random() / 20)
    asked, answer = Event(), Event()
    venue.before_page = lambda: (asked.set(), answer.wait(60))

    def first_turn():
        prepare_feeds(season.live_starts)
        connection.close()

    worker = Thread(target=first_turn)
    worker.start()
    try:
        assert asked.wait(60)
        venue.before_page = lambda: None
        for minute in (1, 2):
            prepare_feeds(season.live_starts + 60 * minute * SECOND)
        assert not venue.requests, "later turns leave it to the worker that is waiting"
    finally:
        answer.set()
        worker.join()
    busiest = sorted(venue.records.values(), key=lambda record: -record["volume1wk"])[:10]
    assert set(universe(season, "live")) == {record["slug"] for record in busiest}
    assert len(venue.requests) <= 10, "every market would be 460 pages"


def test_the_choice_passes_to_another_worker_when_its_lease_runs_out(on_postgres, venue):
    season = make_season()
    venue.add("rain")
    choice = UniverseChoice.objects.create(season=season, stage="live")
    lease = claim(UniverseChoice.objects.all(), choice.pk, timezone.now(), 60 * SECOND)
    prepare_feeds(season.live_starts)
    assert not Tape.objects.exists()
    lease.renew(timezone.now() - 60 * SECOND)
    prepare_feeds(season.live_starts)
    assert universe(season, "live") == ["rain"]


def test_other_seasons_ask_polymarket_nothing(db, venue):
    season = make_season("recorded", feed="recorded")
    make_season("chain", format="chain")
    prepare_feeds(season.live_starts)
    assert not venue.requests


def test_a_gamma_outage_only_delays_the_universe(db, venue):
    season = make_season()
    venue.add("rain")
    venue.failing["/markets/keyset"] = 503
    prepare_feeds(season.live_starts)
    assert not Tape.objects.exists()
    venue.failing.clear()
    prepare_feeds(season.live_starts + 60 * SECOND)
    assert season.tapes.get().first_ts == season.live_starts.timestamp()


def test_a_tape_that_no_recorder_finished_ends_as_an_outage(db, venue):
    season = make_season()
    venue.add("rain")
    prepare_feeds(season.live_starts)
    tape = season.tapes.get()
    row = {"ts": tape.first_ts, "market_id": "rain", "bid": 0.8, "ask": 0.82, "last": 0.8}
    seal(claim(Tape.objects.all(), tape.pk, season.live_starts, SECOND), tape_of([row]).block)
    prepare_feeds(season.closes + 61 * SECOND)
    tape.refresh_from_db()
    source = StoredTape(tape)
    assert [row[2:6] for row in rows_of(source)] == [
        (0.81, 0.8, 0.82, 0.8),
        (0.81, None, None, 0.8),
    ]
    assert (tape.sealed_ts, len(tape.day_hashes)) == (tape.last_ts, 90)
    assert tape.sha256 == tape_hash(source)


def full_disk(*_):
    raise OSError("No space left on device")


@pytest.fixture
def live(on_postgres, venue, settings):
    settings.FEED_SEAL_SECONDS = 1
    venue.add("rain", bid=0.40, ask=0.42)
    make_season(opens=timezone.now() - timedelta(days=21))
    prepare_feeds()
    return Tape.objects.get()


def test_recording_outlives_a_store_fault_and_a_change_of_recorder(
    live, venue, settings, client, django_user_model, tmp_path, caplog
):
    def sealed(bid):
        def seen():
            venue.trade("rain", 0.5, 1)  # a later event lets the second be sealed
            return bid in [row.bid for row in rows_of(StoredTape(live))]

        wait_for(seen, f"a bid of {bid}")

    with in_background(record_feeds):
        sealed(0.40)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(store.WholeFileStorage, "_save", full_disk)
            venue.quote("rain", 0.45, 0.47)
            wait_for(lambda: "cannot be written yet" in caplog.text, "the fault")
        sealed(0.45)
    live.refresh_from_db()
    assert live.lease_until is None
    assert live.heard_at

    venue.quote("rain", 0.50, 0.52)
    with in_background(record_feeds), in_background(record_feeds):
        sealed(0.50)
        # Read it now: as they stop in turn, the first may hand the tape to the second.
        live.refresh_from_db()
        assert live.attempt == 2
    live.refresh_from_db()

    compact_tapes()
    client.force_login(django_user_model.objects.create_superuser("maintainer"))
    frames = client.get(reverse("admin:arena_tape_frames", args=[live.pk]))
    (tmp_path / "frames.gz").write_bytes(b"".join(frames.streaming_content))
    again, _ = read_capture(tmp_path / "frames.gz")
    assert (again.first_ts, again.last_ts) == (live.first_ts, live.sealed_ts)
    assert rows_of(again) == rows_of(StoredTape(live))


@pytest.mark.parametrize("down", ["database", "store"])
def test_a_standby_recorder_leaves_the_tape_to_its_holder_through_an_outage(
    live, venue, postgres, settings, down
):
    settings.FEED_LEASE_SECONDS = 4

    def sealed(bid):
        venue.trade("rain", 0.5, 1)
        return bid in [row.bid for row in rows_of(StoredTape(live))]

    with in_background(record_feeds), in_background(record_feeds):
        wait_for(lambda: sealed(0.40), "the first quote")
        with pytest.MonkeyPatch.context() as patch:
            if down == "store":
                patch.setattr(store.WholeFileStorage, "_save", full_disk)
            else:
                postgres.kill()
            venue.quote("rain", 0.41, 0.47)
            time.sleep(2)
            venue.quote("rain", 0.45, 0.47)
            time.sleep(settings.FEED_LEASE_SECONDS)
        if down == "database":
            postgres.start()
            connection.close()
        wait_for(lambda: sealed(0.45), "the quote after the outage")
        live.refresh_from_db()
        assert live.attempt == 1
    live.refresh_from_db()
    assert sealed(0.41)
