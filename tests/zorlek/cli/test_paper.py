import json
import os
import signal
import subprocess
import sys
import time

import pytest

from arena.tape.files import open_tape
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from seasons.models import Season
from tests.support.command import zorlek
from tests.support.polymarket import Polymarket
from tests.support.polymarket_gamma import window
from tests.support.rows import make_season
from zorlek.lib.errors import InputError
from zorlek.research.backtests.seasons import season_at

BUYER = """
from zorlek.sdk import Order

class Buyer:
    def on_tick(self, state):
        bars = sum(len(state.bars(market, 1, 5)) for market in state.ticks)
        return [Order.buy(market, 10 + bars) for market in state.ticks]
"""


@pytest.fixture
def venue(tmp_path):
    (tmp_path / "bot.py").write_text(BUYER)
    with Polymarket() as venue:
        venue.add("rain", bid=0.40, ask=0.42)
        venue.add("snow", bid=0.70, ask=0.71)
        yield venue


def interrupted_after_a_fill(venue, folder, *options):
    command = [sys.executable, "-m", "zorlek", "paper", "bot.py", "--json", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=os.environ | venue.environment, **pipes) as run:
        try:
            fill = next(line for line in run.stderr if " buy " in line)
        finally:
            run.send_signal(signal.SIGINT)
        printed, _ = run.communicate(timeout=60)
    assert run.returncode == 0
    return fill, json.loads(printed)


@pytest.mark.sandbox
def test_ctrl_c_gives_the_result_that_a_backtest_of_the_tape_gives(venue, tmp_path):
    fill, result = interrupted_after_a_fill(venue, tmp_path, "--market", "rain")
    assert fill.split()[2:] == ["rain", "buy", "10", "YES", "0.4210"]
    assert (result["matches_live"], list(result["markets"])) == (True, ["rain"])
    again = zorlek("backtest", "bot.py", "--tape=paper.parquet", "--json", cwd=tmp_path)
    assert json.loads(again.stdout)["journal_hash"] == result["journal_hash"]
    assert {path.split("/")[1] for path, _ in venue.requests} <= {"markets", "books"}


def test_a_bot_that_reads_the_end_is_told_that_stopping_early_changed_it(venue, tmp_path):
    (tmp_path / "bot.py").write_text(BUYER.replace("10 + bars", "10 + (state.end_ts - state.ts)"))
    _, result = interrupted_after_a_fill(venue, tmp_path, "--minutes=5", "--in-process")
    assert not result["matches_live"]
    assert "differs from the live run" in result["warnings"][-1]


def test_markets_of_a_series_join_and_the_live_journal_is_the_backtests(venue, tmp_path):
    now = int(time.time())
    venue.add_series("btc", "15m")
    venue.add("btc-1", bid=0.5, ask=0.51, series="btc", **window(now - 60, now + 840))
    options = ("--series=btc", "--minutes=0.1", "--in-process", "--json")
    done = zorlek("paper", "bot.py", *options, cwd=tmp_path, **venue.environment)
    result = json.loads(done.stdout)
    assert (result["matches_live"], list(result["markets"])) == (True, ["btc-1"])
    tape = open_tape(tmp_path / "paper.parquet")
    assert tape.last_ts - tape.first_ts == 5


def test_a_season_gives_its_series_or_its_markets(live_server):
    season = make_season(feed="practice")
    url = f"{live_server.url}/seasons/{season.slug}/"
    with pytest.raises(InputError, match="add --market or --series"):
        season_at(url).live_markets()
    attach_tape(season, tape_of([{"ts": 1_767_225_600, "market_id": "rain", "bid": 0.4}]))
    assert season_at(url).live_markets() == ["rain"]
    season.markets.update(end_ts=1_767_225_700)
    with pytest.raises(InputError, match="have all ended"):
        season_at(url).live_markets()
    Season.objects.update(series=[{"slug": "btc", "title": "Bitcoin"}])
    assert season_at(url).series == ["btc"]


def test_a_seasons_rules_and_open_markets_are_traded(live_server, venue, tmp_path):
    season = make_season(feed="practice", settings={"starting_cash": 777})
    rows = [{"ts": 1_767_225_600, "market_id": name, "bid": 0.4} for name in ("rain", "gone")]
    attach_tape(season, tape_of(rows))
    season.markets.filter(market_id="gone").update(end_ts=1_767_225_700)
    url = f"{live_server.url}/seasons/{season.slug}/"
    _, result = interrupted_after_a_fill(venue, tmp_path, "--season", url, "--in-process")
    assert (result["matches_live"], list(result["markets"])) == (True, ["rain"])
    assert 700 < result["equity"] < 777


def test_the_tape_is_not_left_where_it_would_be_uploaded_with_the_bot(venue, tmp_path):
    done = zorlek("paper", ".", "--minutes=0.1", cwd=tmp_path, **venue.environment)
    assert (done.returncode, venue.connections) == (2, 0)
    assert "--out ../paper.parquet" in done.stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--market=hail"], "no market or event called hail"),
        (["--market=over"], "None of those markets is taking orders"),
        (["--market=rain", "--series=btc"], "not both"),
        (["--out=bot.py"], "cannot be made again"),
        (["--out=tape.csv"], "Name a .parquet tape"),
        (["--out=missing/tape.parquet"], "Cannot write"),
        (["--minutes=nan"], "from a second to a year"),
    ],
)
def test_a_mistake_is_named_before_anything_is_recorded(venue, tmp_path, options, said):
    venue.add("over", closed=True)
    words = ("paper", "bot.py", "--in-process", "--json", *options)
    done = zorlek(*words, cwd=tmp_path, **venue.environment)
    assert (done.returncode, venue.connections) == (2, 0)
    assert said in json.loads(done.stdout)["problems"][0]
