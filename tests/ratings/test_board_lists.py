"""A board's lists, its search, and the CSV of what is on screen."""

import csv
import html
import re

import pytest

from ratings import standings
from tests.ratings import venues
from tests.support.rows import make_season

pytestmark = pytest.mark.django_db


@pytest.fixture
def season():
    season = make_season()
    for name, rate, days in [("Émile", 0.002, 30), ("Emily", 0.001, 30), ("Łódź emu", 0.01, 3)]:
        venues.finished_run(season, name, venues.growing(rate), days)
    standings.refresh(season, venues.NOW)
    return season


def names(client, path):
    return re.findall(r'\?season=\w+">(.*?)</a>', client.get(path).text)


def downloaded(client, path):
    link = re.search(r'href="([^"]*\.csv[^"]*)"', client.get(path).text)[1]
    lines = client.get(html.unescape(link)).getvalue().decode().splitlines()
    return [row["name"] for row in csv.DictReader(lines)]


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("composite/", ["Émile", "Emily"]),
        ("composite/?q=éMIL&sort=score", ["Emily", "Émile"]),
        ("composite/?q=emile", ["Émile"]),
        ("unranked/?q=LODZ", ["Łódź emu"]),
        ("pnl/unranked/?slice=7d", ["Łódź emu"]),
    ],
)
def test_the_csv_has_the_rows_on_screen(client, season, page, shown):
    path = f"/seasons/season/{page}"
    assert names(client, path) == downloaded(client, path) == shown


def test_a_search_follows_the_visitor_to_the_other_list(client, season):
    assert "/seasons/season/unranked/?q=emu" in client.get("/seasons/season/composite/?q=emu").text


def test_the_pnl_board_shows_unranked_bots_until_it_ranks_one(client):
    season = make_season()
    venues.finished_run(season, "Ada", [9_754])
    standings.refresh(season, venues.NOW)
    assert "\N{MINUS SIGN}246.00" in client.get("/seasons/season/pnl/").text
    assert downloaded(client, "/seasons/season/pnl/") == ["Ada"]


def test_a_return_agrees_with_the_pnl_before_the_first_close(client):
    season = make_season()
    venues.value(venues.finished_run(season, "Ada", []), 600, 9_754)
    standings.refresh(season, venues.NOW)
    assert "\N{MINUS SIGN}2.46%" in client.get("/bots/ada/").text
    for path in ("/bots/ada/", "/seasons/season/unranked/"):
        assert "0.00%" not in client.get(path).text


def test_nobody_is_ranked_on_a_starting_rating_and_a_divisions_csv_is_its_own(client):
    season = venues.chain_season(rules={"min_peer_trades": 1})
    venues.trade(*venues.wallets(season, "Ada", "Bo"))
    assert [row.rank for row in venues.board(season, "rating").values()] == [None, None]
    assert "Rated at midnight" in client.get("/seasons/chain/provisional/").text
    venues.reach(season, 86_400)
    assert [row.rank for row in venues.board(season, "rating").values()] == [1, 2]
    assert downloaded(client, "/seasons/chain/rating/hoplite/") == ["Ada"]
