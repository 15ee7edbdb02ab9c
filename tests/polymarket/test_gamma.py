import gzip
import json
from contextlib import closing

import pytest

from arena.polymarket import rest
from arena.polymarket.listings import choose_universe, listings_of
from arena.polymarket.rest import Rest, fetch_universe
from tests.support.polymarket import gamma_record
from zorlek.errors import PlatformError

ENDS = 1_780_000_000


def chosen(*records):
    return [listing.market_id for listing in choose_universe(listings_of(records), ENDS)]


def test_loading_does_not_stop_after_one_page(venue):
    for number in range(150):
        venue.add(f"m{number}", volume1wk=10**6 if number == 140 else 1000 - number)
    universe = fetch_universe(venue.addresses, ENDS)
    assert [each.market_id for each in universe] == ["m140", *(f"m{n}" for n in range(9))]
    assert len(venue.requests) == 3, "two pages, and one that shows `version` to be ignored"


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
        {"endDate": "2026-05-28T20:26:40Z"},
        {"endDate": None},
        {"clobTokenIds": None},
        {"clobTokenIds": '["1", "2", "3"]'},
    ],
)
def test_only_tradable_markets_that_outlast_the_season_are_chosen(fault):
    good = gamma_record("good", endDate="2026-05-28T20:26:41Z")
    assert chosen(gamma_record("bad", **fault), "junk", good) == ["good"]


@pytest.mark.parametrize("hidden", [False, True])
def test_the_version_says_which_tokens_to_use(venue, hidden):
    venue.hides_v2 = hidden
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
    ],
)
def test_what_counts_as_resolved(closed, status, prices, payout):
    fields = {"closed": closed, "umaResolutionStatus": status, "outcomePrices": json.dumps(prices)}
    assert listings_of([gamma_record("m", **fields)])[0].payout == payout


def test_a_result_is_believed_only_for_the_market_that_was_asked_about(venue, monkeypatch):
    ours = listings_of([venue.add("ours")])
    other = gamma_record("other", 7, closed=True, outcomePrices='["1", "0"]')
    monkeypatch.setattr(venue, "keyset", lambda query: {"markets": [other]})
    with closing(Rest(venue.addresses)) as client:
        assert client.payouts(ours) == {}


@pytest.mark.parametrize("reply", [[], {"markets": [], "next_cursor": "same"}, {"markets": []}])
def test_a_broken_listing_gives_no_universe(venue, monkeypatch, reply):
    monkeypatch.setattr(rest, "PAGE_PAUSES", (0,))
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
    assert all(listings[r["id"]].payout is None for r in records if not r["closed"])
    volumes = [each.volume_7d for each in choose_universe(listings.values(), ENDS)]
    assert len(volumes) == 10
    assert volumes == sorted(volumes, reverse=True)
    for name, count in (("dr-manhattan_polymarket_markets", 5), ("agents_twenty_markets_2024", 20)):
        assert len(listings_of(json.loads((folder / f"{name}.json").read_text()))) == count
