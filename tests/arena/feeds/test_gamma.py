import gzip
import json
import random
from contextlib import closing

import pytest

from arena.feeds.polymarket.gamma import choose_universe, listings_of
from arena.feeds.polymarket.rest import Rest, fetch_universe
from tests.support.polymarket_gamma import gamma_record
from tests.support.polymarket_history import History
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import RetryPolicy

ENDS = 1_780_000_000


def chosen(*records):
    return [listing.market_id for listing in choose_universe(listings_of(records), ENDS)]


def test_loading_does_not_stop_after_one_page(venue):
    venue.ignored = {"volume_num_min"}
    for number in range(150):
        venue.add(f"m{number}", volume1wk=10**6 if number == 140 else 1000 - number)
    universe = fetch_universe(venue.addresses, ENDS)
    assert [each.market_id for each in universe] == ["m140", *(f"m{n}" for n in range(9))]
    assert len(venue.requests) == 2


@pytest.mark.parametrize("seed", range(12))
def test_narrowing_at_the_server_never_changes_the_choice(venue, seed):
    rng = random.Random(seed)
    size = rng.choice([1, 10, 30])
    for number in range(rng.choice([5, 40, 250])):
        volume = round(10 ** rng.uniform(0, 3 + seed / 2))
        weekly = rng.choice([None, volume, volume * rng.random() ** 4])
        kind = rng.choice([{}, {"version": "v2", "positionIds": ["1", "2"]}, {"active": False}])
        venue.add(f"m{number}", volumeNum=volume, volume1wk=weekly, **kind)
    everything = listings_of(venue.records.values())
    assert fetch_universe(venue.addresses, ENDS, size) == choose_universe(everything, ENDS, size)


def test_volume_is_sorted_as_a_number():
    silent = gamma_record("3")
    del silent["volume1wk"]
    small = gamma_record("1", volume="950", volume1wk=950)
    assert chosen(silent, small, gamma_record("2", volume1wk="12000000")) == ["2", "1", "3"]


@pytest.mark.parametrize(
    "fault",
    [
        {"closed": True},
        {"active": False},
        {"acceptingOrders": False},
        {"enableOrderBook": False},
        {"umaResolutionStatus": "proposed"},
        {"version": "v2", "positionIds": ["1", "2"], "resolutionStatus": "resolved"},
        {"endDate": "2026-05-28T20:26:40Z"},
        {"endDate": None},
        {"clobTokenIds": None},
        {"clobTokenIds": '["1", "2", "3"]'},
    ],
)
def test_only_tradable_markets_that_outlast_the_season_are_chosen(fault):
    good = gamma_record("good", endDate="2026-05-28T20:26:41Z")
    assert chosen(gamma_record("bad", **fault), "junk", good) == ["good"]


def test_the_version_says_which_tokens_to_use(venue):
    both = {"clobTokenIds": '["1", "2"]', "positionIds": ["3", "4"]}
    venue.add("old", version="v1", **both)
    venue.add("new", version="v2", **both)
    tokens = {each.market_id: each.tokens for each in fetch_universe(venue.addresses, ENDS)}
    assert tokens == {"old": ("1", "2"), "new": ("3", "4")}


def test_yes_is_the_outcome_called_yes():
    fields = {"outcomes": '["No", "Yes"]', "clobTokenIds": '["1", "2"]', "closed": True}
    [listing] = listings_of([gamma_record("m", outcomePrices='["0", "1"]', **fields)])
    assert (listing.tokens, listing.outcomes, listing.payout) == (("2", "1"), ("Yes", "No"), 1)


@pytest.mark.parametrize(
    ("closed", "status", "prices", "payout"),
    [
        (True, "resolved", ["1", "0"], 1),
        (True, None, ["0", "1"], 0),
        (True, "resolved", ["0.5", "0.5"], 0.5),
        (False, "resolved", ["0.5", "0.5"], None),
        (True, None, ["0.5", "0.5"], None),
        (False, None, ["1", "0"], None),
        (True, "disputed", ["1", "0"], None),
        (True, None, ["0", "0"], None),
        (True, None, ["0.9999", "0.0001"], None),
        (True, "resolved", ["0.3125", "0.6875"], 0.3125),
        (True, "resolved", ["0.25352023", "0.74647977"], None),
        (True, "resolved", ["0", "0"], None),
        (True, "resolved", ["1.5", "-0.5"], None),
    ],
)
def test_what_counts_as_resolved(closed, status, prices, payout):
    fields = {"closed": closed, "umaResolutionStatus": status, "outcomePrices": json.dumps(prices)}
    assert listings_of([gamma_record("m", **fields)])[0].payout == payout


@pytest.mark.parametrize("prices", [["1", "0"], ["0", "1"], ["0.5", "0.5"], ["0.07", "0.93"]])
@pytest.mark.parametrize("status", [None, "inactive", "active", "resolved"])
def test_a_v2_market_trades_until_it_is_resolved_and_pays_only_then(status, prices):
    fields = {"version": "v2", "positionIds": ["1", "2"], "resolutionStatus": status}
    record = gamma_record("m", outcomePrices=json.dumps(prices), **fields)
    still_open, closed = listings_of([record, record | {"closed": True}])
    assert (still_open.tradable, still_open.payout) == (status != "resolved", None)
    assert closed.payout == (float(prices[0]) if status == "resolved" else None)


@pytest.mark.parametrize(
    ("fields", "facts"),
    [
        ({}, (None, None, None)),
        ({"events": [{"id": "7", "slug": "cup"}], "negRisk": True}, ("cup", True, None)),
        ({"events": [{"id": 7}], "negRisk": False}, ("7", False, None)),
        ({"orderPriceMinTickSize": "0.0025"}, (None, None, 0.0025)),
        ({"events": [], "negRisk": "no", "orderPriceMinTickSize": 0}, (None, None, None)),
        ({"events": [{"slug": "a\0"}], "orderPriceMinTickSize": 1e-9}, (None, None, None)),
    ],
)
def test_a_markets_facts_are_kept_and_odd_ones_are_unknown(fields, facts):
    info = listings_of([gamma_record("m", **fields)])[0].info
    assert (info.event, info.exclusive, info.tick_size) == facts


def test_a_result_is_believed_only_for_the_market_that_was_asked_about(venue, monkeypatch):
    ours = listings_of([venue.add("ours")])
    other = gamma_record("other", 7, closed=True, outcomePrices='["1", "0"]')
    monkeypatch.setattr(venue, "keyset", lambda query: {"markets": [other]})
    with closing(Rest(venue.addresses)) as client:
        assert client.payouts(ours) == {}


def test_results_are_found_for_both_versions_and_for_over_a_hundred_markets(venue):
    ours = listings_of(venue.add(f"m{n}", 0.4, version=f"v{1 + n % 2}") for n in range(130))
    for listing in ours:
        venue.resolve(listing.market_id, 1, announce=False)
    with closing(Rest(venue.addresses)) as client:
        assert client.payouts(ours) == dict.fromkeys(venue.records, 1)


@pytest.mark.parametrize("reply", [[], {"markets": [], "next_cursor": "same"}, {"markets": []}])
def test_a_broken_listing_gives_no_universe(venue, monkeypatch, reply):
    monkeypatch.setattr(venue, "keyset", lambda query: reply)
    with pytest.raises(PlatformError):
        fetch_universe(venue.addresses, ENDS)


def test_real_gamma_records(recordings):
    folder = recordings / "polymarket"
    records = json.loads(
        gzip.decompress((folder / "markets_600_open_and_closed.json.gz").read_bytes())
    )
    listings = {each.gamma_id: each for each in listings_of(records)}
    assert listings.keys() == {record["id"] for record in records if record.get("clobTokenIds")}
    assert listings["681413"].payout == 0.5
    assert {each.payout for each in listings.values()} == {None, 0, 0.5, 1}
    assert {each.tick_size for each in listings.values()} == {None, 0.01, 0.001}
    assert sum(each.event is None for each in listings.values()) <= 1
    assert all((each.volume_7d or 0) <= (each.volume or 0) * 1.001 for each in listings.values())
    assert all(listings[r["id"]].payout is None for r in records if not r["closed"])
    volumes = [each.volume_7d for each in choose_universe(listings.values(), ENDS)]
    assert len(volumes) == 10
    assert volumes == sorted(volumes, reverse=True)
    for name, count in (("dr-manhattan_polymarket_markets", 5), ("agents_twenty_markets_2024", 20)):
        assert len(listings_of(json.loads((folder / f"{name}.json").read_text()))) == count


def test_the_listing_waits_as_long_as_gamma_asks():
    pauses, refusals = [], iter([(429, {"Retry-After": "7"})])
    with History() as busy:
        busy.add("rain")
        busy.interrupt = lambda *_: next(refusals, None)
        [market] = fetch_universe(busy.addresses, ENDS, retries=RetryPolicy(sleep=pauses.append))
    assert (market.market_id, pauses) == ("rain", [7])
