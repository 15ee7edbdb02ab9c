import pytest

from arena.feeds.jobs import universe_of
from arena.feeds.polymarket.gamma import listings_of
from arena.feeds.venue import current_venue
from seasons.rules import Rules
from tests.support.polymarket_gamma import gamma_record
from tests.support.rows import make_season


@pytest.mark.parametrize(
    ("fields", "mark"),
    [
        ({"bestBid": 0.04, "bestAsk": 0.06}, 0.05),
        ({"bestBid": 0.6, "bestAsk": 0.9}, 0.6),
        ({"bestAsk": 0.002}, 0.002),
        ({"bestBid": 0.2, "bestAsk": 0.3, "outcomes": '["No", "Yes"]'}, 0.75),
        ({"outcomePrices": None}, None),
    ],
)
def test_a_listing_has_the_yes_mark(fields, mark):
    (listing,) = listings_of([gamma_record("m", **fields)])
    assert listing.price == pytest.approx(mark)


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [({}, "sure a b c edge lone"), (Rules().to_json(), "a b edge lone")],
)
def test_a_seasons_universe_follows_its_limits(db, venue, monkeypatch, stored, wanted):
    monkeypatch.setenv("ZORLEK_POLYMARKET_GAMMA_URL", venue.addresses.gamma_url)
    cup = {"events": [{"slug": "cup"}]}
    venue.add("sure", volume1wk=9, bestBid=0.97, bestAsk=0.98, **cup)
    for volume, name in zip((8, 7, 6), "abc", strict=True):
        venue.add(name, volume1wk=volume, **cup)
    venue.add("edge", volume1wk=5, bestBid=0.94, bestAsk=0.96)
    venue.add("lone", volume1wk=4)
    season = make_season(settings=stored)
    assert [market.market_id for market in universe_of(season)] == wanted.split()


def test_a_recording_with_no_season_follows_the_default_limits(venue):
    venue.add("sure", volume1wk=9, bestBid=0.97, bestAsk=0.98)
    for volume, name in zip((8, 7, 6), "abc", strict=True):
        venue.add(name, volume1wk=volume, events=[{"slug": "cup"}])
    assert [market.market_id for market in current_venue().list_markets(0, 10)] == ["a", "b"]
