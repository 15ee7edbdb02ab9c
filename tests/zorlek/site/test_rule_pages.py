import pytest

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
