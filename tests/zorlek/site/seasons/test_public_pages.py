import re

import pytest
from django.db import OperationalError, connection
from django.template.loader import render_to_string

from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from seasons.presets import PRESETS

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "path", ["/", "/seasons/", "/rulebook/", "/docs/", "/accounts/login/", "/accounts/signup/"]
)
def test_a_new_site_has_its_pages(client, path):
    response = client.get(path)
    assert response.status_code == 200
    assert response.text.count("<h1") == 1


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("days", [-1, 1, 400])
def test_every_tab_of_every_kind_of_season_opens(client, opened, preset, days):
    season = opened(preset, days, name="<script>", description="<script>")
    overview = client.get(season.get_absolute_url()).text
    links = {*re.findall(rf'href="(/seasons/{preset}/[^".]*)"', overview)}
    assert len(links) >= 4
    assert "No results yet" in overview
    for link in (*links, "/", "/seasons/", f"/seasons/{preset}/submit/"):
        response = client.get(link, follow=True)
        assert response.status_code == 200, link
        assert "<script>" not in response.text


def test_the_rulebook_and_methodology_show_the_settings_that_the_engine_reads(client, opened):
    opened("arena", settings={"taker_fee": 0.0125, "starting_cash": 2500, "min_peer_trades": 7})
    rulebook = client.get("/rulebook/?season=arena").text
    assert all(f"<mark>{figure}</mark>" in rulebook for figure in ("1.25%", "2,500", "7"))
    assert "<mark>2%</mark>" in client.get("/rulebook/").text
    assert "0.0125" in client.get("/seasons/arena/methodology/").text


@pytest.mark.parametrize(("days", "shown"), [(1, False), (400, True)])
def test_a_recorded_season_hides_its_seed_and_markets_until_the_close(client, opened, days, shown):
    season = opened("class", days)
    attach_tape(season, tape_of([{"ts": 100, "market_id": "will-it-rain", "bid": 0.4, "ask": 0.5}]))
    page = client.get("/seasons/class/methodology/").text
    assert season.seed_hash in page
    for secret in (str(season.seed), "will-it-rain", "tape.parquet", "1970-01-01"):
        assert (secret in page) == shown


def test_the_home_page_costs_the_same_for_many_seasons(client, opened, django_assert_num_queries):
    for preset in PRESETS:
        opened(preset)
    with django_assert_num_queries(4):
        assert "Enter the practice season" in client.get("/").text


def test_a_missing_page_says_where_to_go(client):
    response = client.get("/seasons/nowhere/")
    assert response.status_code == 404
    assert "There is no such page" in response.text


def test_the_page_for_our_own_fault_needs_no_database():
    def fail(*_):
        raise OperationalError

    with connection.execute_wrapper(fail):
        assert "Something broke on our side" in render_to_string("500.html")
