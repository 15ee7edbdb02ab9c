import pytest

from ratings.scoring.luck import Luck


@pytest.mark.parametrize(
    ("luck", "chance", "verdict"),
    [
        (Luck(0, 100), 0.5, "could be luck"),
        (Luck(2.5, 100), 0.0062, "could be luck"),
        (Luck(3, 9), 0.00135, "unlikely to be luck"),
        (Luck(3, 100, tries=200), 0.2367, "could be luck"),
        (Luck(2.8, 8), 0.00256, "too few events to tell"),
        (Luck(3, 10, tries=200), 0.2367, "too few events to tell"),
        (Luck(4, 100, tries=200), 0.0063, "unlikely to be luck"),
    ],
)
def test_the_verdict_needs_a_t_of_3_and_a_small_chance_among_all_tries(luck, chance, verdict):
    assert (luck.chance, luck.verdict) == (pytest.approx(chance, rel=0.01), verdict)
    assert luck.sentence.lower().startswith(verdict)


def test_a_small_chance_with_a_low_t_says_why_it_is_not_enough():
    assert Luck(2.5, 100).sentence.endswith(
        "(t = 2.5, over 100 events), but it takes a t of 3 to tell."
    )
