"""Who won a trade between two bots, in exact arithmetic."""

from fractions import Fraction
from typing import NamedTuple

DRAW_BAND = Fraction(25, 10_000)
MIN_VALUE = 1  # whole units; a smaller trade is no match, since faking a win would be cheap
WIN, DRAW, LOSS = 1.0, 0.5, 0.0

Value = Fraction | int | str | None


class Result(NamedTuple):
    edge: Fraction
    score: float


def judge(gave: Value, got: Value) -> Result | None:
    """The result for the side that gave `gave` and received `got`, or None if it is no match.

    Both are values at the mid in whole units: numbers, or text that `Fraction` reads. None or
    empty text means that a leg had no mid.
    """
    if not gave or not got:
        return None
    # Cross-multiplied whole numbers are several times faster than Fraction's own operators.
    given, given_scale = Fraction(gave).as_integer_ratio()
    taken, taken_scale = Fraction(got).as_integer_ratio()
    given, taken = given * taken_scale, taken * given_scale
    low = min(given, taken)
    if low < MIN_VALUE * given_scale * taken_scale:
        return None
    edge = Fraction(taken - given, low)
    if abs(taken - given) * DRAW_BAND.denominator < low * DRAW_BAND.numerator:
        return Result(edge, DRAW)
    return Result(edge, WIN if taken > given else LOSS)
