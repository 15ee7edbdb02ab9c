import pytest

from arena.tape.simulated_series import simulate_rolling
from arena.tape_store.attachment import attach_tape
from seasons.rules import Rules
from tests.support.rows import make_season

REALISTIC_ONLY = ("The queue", "where p is", ">2,500<")


@pytest.mark.parametrize(("preset", "shown"), [("rulebook", False), ("realistic", True)])
def test_the_rulebook_states_the_rules_of_a_preset_or_a_season(db, client, preset, shown):
    season = make_season(settings=Rules.preset(preset).to_json())
    for chosen in (f"preset:{preset}", season.slug):
        page = client.get("/rulebook/", {"season": chosen}).text
        assert f"Rules shown: <strong>{preset}</strong>" in page
        assert {words in page for words in REALISTIC_ONLY} == {shown}


def test_the_methodology_names_the_preset_and_marks_only_what_differs_from_it(db, client):
    season = make_season(settings=Rules.preset("realistic", {"max_position": 900}).to_json())
    page = client.get(f"/seasons/{season.slug}/methodology/").text
    assert "follows the <strong>realistic</strong> preset" in page
    assert (page.count(">usually "), ">usually 2500<" in page) == (1, True)


def test_the_api_gives_rules_that_parse_back_to_the_seasons_own(db, client):
    season = make_season(settings=Rules.preset("realistic").to_json())
    assert Rules.parse(client.get(f"/api/v1/seasons/{season.slug}").json()["rules"]) == season.rules


@pytest.mark.parametrize(("preset", "is_public"), [("practice", True), ("class", False)])
def test_the_methodology_gives_a_public_tapes_step_and_signals(
    db, client, opened, preset, is_public
):
    attach_tape(opened(preset), simulate_rolling(1))
    page = client.get(f"/seasons/{preset}/methodology/").text
    assert ("<dd>60 seconds" in page, ">forecast</code>." in page) == (is_public, is_public)


def test_the_rulebook_says_when_a_markets_own_fee_rate_applies(db, client):
    assert "fee_rate" in client.get("/rulebook/?season=preset:realistic").text
    assert "fee_rate" not in client.get("/rulebook/").text
