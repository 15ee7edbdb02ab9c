"""Numbers and dates as people read them. A figure that is not there prints as a dash."""

from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

Number = int | float | Decimal | Fraction | str | None

MISSING = "\N{EN DASH}"
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)  # holds any float, and any sum of chain amounts


def number(value: Number, places: int = 0) -> str:
    return _show(value, places)


def signed(value: Number, places: int = 0) -> str:
    return _show(value, places, plus="+")


def money(millionths: Number, places: int = 2) -> str:
    return _show(millionths, places, shift=-6)


def signed_money(millionths: Number, places: int = 2) -> str:
    return _show(millionths, places, shift=-6, plus="+")


def price(millionths: Number) -> str:
    return money(millionths, 4)


def percent(fraction: Number, places: int = 1) -> str:
    return _show(fraction, places, shift=2, unit="%")


def signed_percent(fraction: Number, places: int = 1) -> str:
    return _show(fraction, places, shift=2, plus="+", unit="%")


def days(count: float) -> str:
    """A length of time given in days, shown in the largest unit that gives at least 1."""
    units = (("day", 1), ("hour", 24), ("minute", 1_440), ("second", 86_400))
    name, per_day = next((unit for unit in units if count * unit[1] >= 0.995), units[-1])
    shown = number(count * per_day, 1).removesuffix(".0")
    return f"{shown} {name}{'' if shown == '1' else 's'}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def utc_date(ts: float) -> date:
    return datetime.fromtimestamp(ts, UTC).date()


def tone(value: Number) -> str:
    """The CSS class that colours a change."""
    exact = _exact(value)
    return "" if not exact else "gain" if exact > 0 else "loss"


def _exact(value: Number) -> Decimal | None:
    if value is None or value == "":
        return None
    if isinstance(value, Fraction):
        return _WIDE.divide(value.numerator, value.denominator)
    exact = Decimal(str(value))
    return exact if exact.is_finite() else None


def _show(value: Number, places: int, *, shift: int = 0, plus: str = "", unit: str = "") -> str:
    exact = _exact(value)
    if exact is None:
        return MISSING
    shown = _WIDE.quantize(_WIDE.scaleb(exact, shift), Decimal(1).scaleb(-places))
    sign = "\N{MINUS SIGN}" if shown < 0 else plus if shown else ""
    return f"{sign}{shown.copy_abs():,f}{unit}"
