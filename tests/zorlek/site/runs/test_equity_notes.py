import pytest

from arena.models import Run
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from ratings import standings
from submissions.checks.zips import zip_files
from tests.arena.runs.support import T0
from zorlek.site.demo.entrants import enter_bot, run_season

GIVER = """
from zorlek.sdk import Order
class Giver:
    def on_tick(self, state):
        gift = [Order.buy("m", 400), Order.offer("m", "sell", 400, 0.01)]
        return gift if state.ts == state.end_ts - 60 else []
"""
TAKER = """
from zorlek.sdk import Order
class Taker:
    def on_tick(self, state):
        return [Order.accept(offer.id) for offer in state.offers]
"""


@pytest.fixture
def given_shares(opened):
    """A bot that was given 176 at the desk, in shares worth 180 whose market never paid."""
    season = opened("class-arena", 16)
    rows = [{"ts": T0, "market_id": "m", "bid": 0.4, "ask": 0.5}]
    markets = {"m": MarketInfo("Rain?", end_ts=T0 + 50)}
    attach_tape(season, tape_of(rows, last_ts=T0 + 60, markets=markets))
    for name, source in (("Giver", GIVER), ("Taker", TAKER)):
        enter_bot(season, name, zip_files({"bot.py": source}), season.window_opens)
    run_season(season, season.window_closes)
    standings.refresh(season, season.closes)  # a hidden tape has no standings before
    return Run.objects.get(entry__bot__slug="taker")


@pytest.mark.sandbox
def test_the_run_and_the_profile_say_what_is_unpaid_and_unscored(db, client, given_shares):
    for path in (given_shares.get_absolute_url(), "/bots/taker/"):
        page = client.get(path).text
        assert "180.00 of the equity is in markets that have ended and not paid" in page
        assert "The PnL includes 176.00 gained at the desk" in page
    assert "gained at the desk" not in client.get("/bots/giver/").text
