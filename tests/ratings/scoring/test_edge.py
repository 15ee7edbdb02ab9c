from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.scoring.edge import judge

values = st.fractions(1, 10**20)


@pytest.mark.parametrize(
    ("gave", "got", "score"),
    [
        (10_000, 10_025, 1),
        (10_025, 10_000, 0),
        (10_000, 10_024, 0.5),
        (10_024, 10_000, 0.5),
        ("1.2", "1.203", 1),
        ("4/3", "401/300", 1),
        ("10000", "10024.999999999999999999", 0.5),
        (1, 1, 0.5),
    ],
)
def test_the_draw_band_is_exact_from_either_side(gave, got, score):
    assert judge(gave, got).score == score


@pytest.mark.parametrize("small", [None, "", "0", 0, "0.999999"])
def test_no_mid_or_dust_is_no_match(small):
    assert judge(small, 500) is None
    assert judge(500, small) is None


@given(values, values)
def test_one_sides_edge_is_the_others_loss(gave, got):
    mine, theirs = judge(gave, got), judge(str(got), str(gave))
    assert mine.edge == -theirs.edge == (got - gave) / min(gave, got)
    assert mine.score + theirs.score == 1
    assert (mine.score == 0.5) == (abs(mine.edge) < Fraction(1, 400))
