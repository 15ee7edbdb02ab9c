"""Numbers and dates as people write them. A cell that could mean two things is refused."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import Self

from dateutil import parser

EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?|[+-]?inf(inity)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*")
_FRACTION = re.compile(r"[+-]?\d*([.,])\d+")
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b")
_WHOLE = re.compile(r"(\d{5,17})([.,]\d*)?", re.ASCII)
_YEAR_FIRST = re.compile(r"(19|20)\d{6}(\d{4}|\d{6}|\d{9})?")
_MONTH, _DAY, _HOUR = "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])", r"([01]\d|2[0-3])"
_MAYBE_DATE = re.compile(
    rf"20\d\d{_MONTH}({_DAY}{_HOUR})?"  # YYYYMM, YYYYMMDDHH
    rf"|[23]\d{_MONTH}{_DAY}({_HOUR}[0-5]\d[0-5]\d)?"  # YYMMDD, YYMMDDHHMMSS
    rf"|(({_DAY}|[1-9]){_MONTH}|({_MONTH}|[1-9]){_DAY})(20)?[23]\d"  # DDMMYYYY, MMDDYY
)
_SPREADSHEET_DAYS = range(43_831, 49_310)  # the years 2020 to 2034
_DAY_NUMBER = "looks like a spreadsheet's day number. Format it as a date and time"
_NOT_A_DATE = "is not a date. Write it as YYYY-MM-DD, with any time in UTC"
# Parsing with two different defaults shows whether a date left out its year, month or day.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))


@dataclass(frozen=True)
class Style:
    """One file's number and date formats, inferred from its cells. None means unknown."""

    decimal_mark: str | None = None
    day_first: bool | None = None
    unix_times: bool = False  # so a time whose digits happen to spell a date is not one
    zone: tzinfo = UTC  # of a time with no offset

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        marks, orders = [], set()
        for cell in map(str.strip, dict.fromkeys(cells)):
            if (fraction := _FRACTION.fullmatch(cell)) and not _GROUPED.fullmatch(cell):
                marks.append(fraction[1])
            elif (day := _DAY_AND_MONTH.match(cell)) and max(map(int, day.groups())) > 12:
                orders.add(int(day[1]) > 12)
        mark = max(".,", key=marks.count) if marks else None
        return cls(mark, orders.pop() if len(orders) == 1 else None)

    def number(self, text: str) -> float:
        return math.nan if text.lower() in EMPTY else float(self._digits(text))

    def instant(self, text: str) -> float:
        """Unix seconds. Milliseconds and finer units are told from seconds by their size."""
        if not self.unix_times and could_be_date(text):
            return self.moment(_digits_date(text))
        if len(text) < 12 and text.isascii() and text.isdigit():
            return float(text)
        try:
            value = Decimal(self._digits(text))
        except ValueError:
            return self.moment(text)
        if not value.is_finite() or value >= 10**20:
            raise ValueError("is not a time")
        places = int(value.as_tuple().exponent)
        if 20_000 < value < 80_000 and value % 1:
            raise ValueError(_DAY_NUMBER)
        while value >= 10**11:
            value, places = value.scaleb(-3), places - 3
        if places > 0:
            raise ValueError("has lost its last digits. Format the column as a whole number")
        # Nanoseconds would let a float round up into the next second.
        return math.floor(value.scaleb(3)) / 1000

    def moment(self, text: str) -> float:
        """Unix seconds from a date, or a date and time. In a repeated hour, the later one."""
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = self._written_date(text)
        moment = moment.replace(tzinfo=moment.tzinfo or self.zone)
        if moment.replace(fold=1).timestamp() < moment.timestamp():
            raise ValueError(f"is a time that clocks skip in {self.zone}")
        return moment.replace(fold=1).timestamp()

    def _written_date(self, text: str) -> datetime:
        if not text:
            raise ValueError("is empty")
        # dateutil reads GMT+2 as POSIX does, two hours behind. People and JavaScript mean ahead.
        text = re.sub(r"(?i)(?:GMT|UTC) ?([+-][\d:]+)( \(.*\))?", r" \1", text)
        numeric = _DAY_AND_MONTH.match(text)
        day_first = bool(numeric and self.day_first)
        if numeric and self.day_first is None and int(numeric[1]) != int(numeric[2]):
            raise ValueError("could have the day or the month first. Write dates as YYYY-MM-DD")
        try:
            one, other = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
                for default in _DEFAULTS
            )
            whole = one == other and not text.isdigit()
        except (ValueError, ArithmeticError):
            whole = False
        if not whole:
            raise ValueError(_NOT_A_DATE)
        return one

    def _digits(self, text: str) -> str:
        """The number as Python writes it."""
        text = unicodedata.normalize("NFKC", text).lower().replace("\N{MINUS SIGN}", "-")
        if self.decimal_mark != "," and _PLAIN.fullmatch(text):
            return text
        if self.decimal_mark is None and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ValueError("could have a decimal comma or a thousands comma. Use a decimal point")
        mark = self.decimal_mark or "."
        whole, point, fraction = text.partition(mark)
        if grouped := _GROUPED.fullmatch(whole):
            whole = whole.replace(grouped[1], "")
        digits = f"{whole}.{fraction}" if point else whole
        if "." not in whole and _PLAIN.fullmatch(digits):
            return digits
        if _FRACTION.fullmatch(text):
            raise ValueError(f"does not use the decimal mark {mark!r} like the rest of the file")
        raise ValueError("is not a number")


def could_be_date(text: str) -> bool:
    """Whether a number may be a date with no separators, or a spreadsheet's count of days."""
    if not (number := _WHOLE.fullmatch(text)):
        return False
    digits = number[1]
    spelled = _YEAR_FIRST.fullmatch(digits) or _MAYBE_DATE.fullmatch(digits)
    return bool(spelled) or int(digits) in _SPREADSHEET_DAYS


def are_unix_times(cells: Iterable[str]) -> bool:
    """Among Unix times a few spell a date by chance. Among dates nearly all do."""
    numbers = [cell for cell in set(cells) if _PLAIN.fullmatch(cell)]
    return 2 * sum(map(could_be_date, numbers)) < len(numbers)


def _digits_date(text: str) -> str:
    digits, _, fraction = text.replace(",", ".").partition(".")
    if int(digits) in _SPREADSHEET_DAYS:
        raise ValueError(_DAY_NUMBER)
    if not _YEAR_FIRST.fullmatch(digits) or (fraction.strip("0") and len(digits) != 14):
        raise ValueError("could be a date or a Unix time. Write it as YYYY-MM-DD HH:MM:SS")
    time = digits[8:].ljust(6, "0")
    try:
        return str(datetime.fromisoformat(f"{digits[:8]}T{time[:6]}.{time[6:]}{fraction}0"))
    except ValueError as error:
        raise ValueError(_NOT_A_DATE) from error


def _zone(name: str | None, offset: int | None) -> int | None:
    """Zone names other than UTC mean different things in different places."""
    if name and name not in ("UTC", "GMT", "Z"):
        raise ValueError(name)
    return offset
