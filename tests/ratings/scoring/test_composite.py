import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.scoring import bootstrap
from ratings.scoring.composite import daily_returns, score

CASH = 10_000_000_000
closes = st.lists(st.integers(CASH // 2, CASH * 2), min_size=2, max_size=40)


def test_plain_sharpe_and_drawdown_match_the_reference_libraries(recordings):
    cases = json.loads((recordings / "scoring/metrics_vectors.json").read_text())["cases"]
    assert len(cases) == 12
    for case in cases:
        found, expected = score(case["equity"][0], case["equity"][1:]), case["empyrical"]
        sharpe = None if expected["sharpe"] == "nan" else pytest.approx(expected["sharpe"])
        assert found.plain_sharpe == sharpe, case["name"]
        assert found.drawdown == pytest.approx(-expected["max_drawdown"]), case["name"]


def test_a_worked_example_part_by_part():
    found = score(1_000, [1_100, 1_078, 1_078, 1_131.9])  # +10%, -2%, flat, +5%
    risk_adjusted = 2 * (0.05 - 0.05**2) - 0.02 - 0.02**2
    sharpe = math.sqrt(365) * 0.0325 / np.std([0.1, -0.02, 0, 0.05], ddof=1)
    assert found.return_without_best == pytest.approx(0.98 * 1.05 - 1)
    assert [part.points for part in found.parts] == pytest.approx(
        [
            20 + 20 * risk_adjusted / (0.1 + risk_adjusted),
            12.5 + 12.5 * sharpe / (3 + sharpe),
            20 * (1 - 0.02 / 0.5),
            15 * 2.5 / 4,
        ]
    )


@pytest.mark.parametrize("days", [0, 1, 90])
def test_doing_nothing_scores_40(days):
    assert score(CASH, [CASH] * days).total == 40


@pytest.mark.parametrize("bust", [[0], [CASH * 2, 0, 0], [-5, CASH * 3]])
def test_any_close_at_or_below_zero_scores_nothing(bust):
    assert score(CASH, bust).total == 0


@pytest.mark.parametrize(
    ("change", "win_rate"), [(5_000_001, 1), (5_000_000, 0.5), (-5_000_000, 0.5), (-5_000_001, 0)]
)
def test_the_edge_of_a_flat_day_is_exact(change, win_rate):
    assert score(CASH, [CASH + change]).win_rate == win_rate


def test_neither_one_lucky_day_nor_a_few_cents_a_day_beats_steady_gains():
    steady = score(CASH, [round(CASH * 1.002**day) for day in range(1, 91)])
    lucky = score(CASH, [CASH * 5] * 90)
    cents = score(CASH, [CASH + 30_000 * day for day in range(1, 91)])
    assert steady.total > lucky.total > cents.total
    assert lucky.drawdown_points == 0
    assert cents.total < 41


def test_a_tie_goes_to_the_higher_return():
    assert score(CASH, [CASH * 3]).total == score(CASH, [CASH * 2]).total
    assert score(CASH, [CASH * 3]).order < score(CASH, [CASH * 2]).order


@given(closes)
def test_every_part_stays_within_its_points(closes):
    assert all(0 <= part.points <= part.most for part in score(CASH, closes).parts)


@given(closes)
def test_resampled_seasons_are_scored_like_the_real_one(closes):
    [total] = bootstrap.totals(np.array([daily_returns(CASH, closes)]))
    assert total == pytest.approx(score(CASH, closes).total)


def test_luck_separates_a_clear_leader_from_close_rivals():
    noise = np.random.RandomState(1).normal(0, 0.01, (3, 60))
    noise -= noise.mean(axis=1, keepdims=True)
    returns = [[0.01] * 60, *noise.tolist(), [-0.02] * 60]
    assert bootstrap.rank_ranges(returns) == [(1, 1), (2, 4), (2, 4), (2, 4), (5, 5)]


def test_luck_deals_every_bot_the_same_days():
    shared = np.random.RandomState(2).normal(0, 0.02, 45)
    assert bootstrap.rank_ranges([shared + 0.001, shared, shared]) == [(1, 1), (2, 2), (2, 2)]


def test_luck_needs_two_blocks_of_days():
    assert bootstrap.rank_ranges([[0.01] * 9, [0.02] * 90]) is None
    assert bootstrap.rank_ranges([]) is None
