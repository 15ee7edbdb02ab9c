"""The benchmark's tricks, on tapes short enough to run each time."""

from functools import partial

import pytest

from arena.tape.simulator import simulate
from benchmarks import tricks
from benchmarks.bots.tricks import SeedGuesser
from seasons.rules import Rules


@pytest.mark.parametrize(("rules", "low", "high"), [(Rules.stored({}), 80, 100), (Rules(), 0, 45)])
def test_an_accomplices_gifts_score_only_under_earlier_rules(rules, low, high):
    (run,) = tricks.gifts(simulate(8, seed=11, pace=600), rules)
    assert low < tricks.points(rules, run) <= high


@pytest.mark.parametrize(("seed", "found"), [(11, True), (2**100, False)])
def test_only_a_small_seed_gives_the_future_away(seed, found):
    guess = tricks.alone(partial(SeedGuesser, 600))
    (run,) = guess(simulate(8, seed=seed, pace=600), Rules())
    assert (run.fills > 0, tricks.points(Rules(), run) > 60) == (found, found)
