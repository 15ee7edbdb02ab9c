import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.scoring import glicko2
from ratings.scoring.divisions import division_of
from ratings.scoring.glicko2 import START, Field, Games, Rating


def day(players, games):
    everyone = np.ones(len(players), dtype=bool)
    return glicko2.rate_day(Field.of(players), Games.of(games), everyone).players()


def test_the_uncapped_core_matches_every_reference_case(recordings):
    cases = json.loads((recordings / "scoring/glicko_vectors.json").read_text())["cases"]
    assert len(cases) == 60
    for case in cases:
        rivals = [Rating(rival["rating"], rival["rd"]) for rival in case["opponents"]]
        games = [(0, at, rival["score"]) for at, rival in enumerate(case["opponents"], 1)]
        field = Field.of([Rating(**case["player"]), *rivals])
        found = glicko2.rate_period(field, Games.of(games), tau=case["tau"]).players()[0]
        expected = Rating(**case["expected"])
        assert found[:2] == pytest.approx(expected[:2], abs=1e-3), case["name"]
        assert found.volatility == pytest.approx(expected.volatility, rel=1e-5), case["name"]


def test_the_papers_example():
    players = [Rating(1500, 200), Rating(1400, 30), Rating(1550, 100), Rating(1700, 300)]
    found = day(players, [(0, 1, 1), (0, 2, 0), (3, 0, 1)])[0]
    assert found == pytest.approx((1464.0507, 151.5165, 0.059996), abs=1e-4)


def test_capped_volatility_keeps_a_day_of_upsets_on_the_scale():
    players, games = [Rating(1200, 50), Rating(2400, 50)], [(0, 1, 1)] * 31
    uncapped = glicko2.rate_period(Field.of(players), Games.of(games)).players()[0]
    capped = day(players, games)[0]
    assert uncapped.rating > 10_000
    assert capped.volatility == 0.1
    assert capped.rating < 1_800


def test_rd_grows_on_idle_days_only_after_a_first_match_and_up_to_350():
    field = Field.of([Rating(rd=200), Rating(rd=200), Rating(rd=349.9)])
    rested = glicko2.rate_day(field, Games.of([]), np.array([False, True, True]))
    assert rested.rd.tolist() == pytest.approx([200, 200.2714, 350], abs=1e-4)
    assert rested.rating.tolist() == [1500] * 3


@given(
    st.lists(
        st.builds(Rating, st.floats(-2e5, 2e5), st.floats(1, 350), st.floats(0.001, 0.1)),
        min_size=3,
        max_size=3,
    ),
    st.sampled_from([0, 0.5, 1]),
    st.integers(1, 3_000),
)
def test_any_day_gives_finite_ratings_that_move_with_the_result(players, score, count):
    with np.errstate(over="raise", divide="raise", invalid="raise"):
        after = day(players, [(0, 1, score)] * count)
    assert np.isfinite(after).all()
    assert all(0 < rating.rd <= 350 and 0 < rating.volatility <= 0.1 for rating in after)
    assert (after[0].rating - players[0].rating) * (score - 0.5) >= 0
    assert after[2].rating == players[2].rating


def test_a_soft_reset_halves_the_lead_and_reopens_the_range():
    assert glicko2.soft_reset(Rating(2100, 40, 0.09)) == (1800, 200, 0.06)
    assert glicko2.soft_reset(Rating(1100, 260, 0.05)) == (1300, 260, 0.06)
    assert glicko2.soft_reset(START) == START


@pytest.mark.parametrize(
    ("edge", "below", "above"),
    [
        (1200, "Initiate", "Auxiliary"),
        (1500, "Auxiliary", "Hoplite"),
        (1800, "Hoplite", "Centurion"),
        (2100, "Centurion", "Sovereign"),
        (2400, "Sovereign", "Archon"),
    ],
)
def test_divisions_round_ratings_down(edge, below, above):
    names = [division_of(rating).name for rating in (edge - 1, edge - 0.001, edge)]
    assert names == [below, below, above]
