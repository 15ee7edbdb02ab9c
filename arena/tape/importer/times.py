"""When each row of a file became known: its date and time, their zone, and the end of its bar."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import partial
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from arena.tape.cleaner import Flags
from arena.tape.raw import MAX_TS, Floats
from seasons.rules import DAY, HOUR
from zorlek.lib import cells
from zorlek.lib.errors import InputError
from zorlek.lib.tables import Rows
from zorlek.lib.text import escaped

ASK_FOR_ZONE = "Give --timezone, such as America/New_York, or UTC if the times are UTC."
# Between them, these repeat the same hours of the clock as most places that put clocks back.
_USUAL_ZONES = (
    "America/New_York",
    "Europe/London",
    "Europe/Berlin",
    "Europe/Athens",
    "Australia/Sydney",
)
_NAMES_UTC = re.compile(r"(?<![a-z])(utc|gmt)(?![a-z]| ?[+-]\d)")
_NAMES_ZONE = re.compile(
    r"(?<![a-z])([ecmp][sd]?t|[cew]es?t|[bijk]st|ae[sd]t|hkt|sgt|msk|nyc?|local|eastern|central"
    r"|pacific|(utc|gmt) ?[+-]\d+|(america|asia|australia|europe)/\w+)(?![a-z])"
)
_TIME_OF_DAY = re.compile(r"\d{1,2}(:\d\d| ?[ap]m)", re.IGNORECASE)
_ELSEWHERE = timezone(timedelta(minutes=1))
HALF_HOUR = HOUR // 2

# Reads the file again. Rows with equal keys are one outcome of one market.
Reread = Callable[[], Iterable[tuple[Rows, Sequence[Hashable]]]]


def zone_named(name: str) -> tzinfo:
    if name.strip().upper() in ("UTC", "GMT", "Z"):
        return UTC
    # A bare abbreviation such as EST would ignore summer time.
    places = {each.casefold(): each for each in available_timezones() if "/" in each}
    if place := places.get(name.strip().replace(" ", "_").casefold()):
        return ZoneInfo(place)
    raise InputError(f"--timezone {name[:60]!r} must be UTC or a place, such as America/New_York.")


def in_zone(rows: Rows, column: str, zone: tzinfo | None) -> Rows:
    """The rows, with `column` joined to any `date` and read in the zone that it is written in."""
    heading = " ".join(rows.headings[each] for each in ("date", column) if each in rows.headings)
    if "date" in rows.columns:
        pairs = zip(rows.texts("date"), rows.texts(column), strict=True)
        joined = [
            f"{day} {text}" if day and _TIME_OF_DAY.match(text) else text for day, text in pairs
        ]
        headings = {**rows.headings, column: heading}
        rows = replace(rows, columns={**rows.columns, column: joined}, headings=headings)
    if zone and not _NAMES_UTC.search(heading.lower()):
        return replace(rows, style=replace(rows.style, zone=zone))
    if _NAMES_ZONE.search(heading.lower()):
        local = rows.read(column, partial(_has_no_offset, rows.style))
        if any(local):
            raise InputError(f"{rows.file_name}: {escaped(heading)} names a zone. {ASK_FOR_ZONE}")
    return rows


def known_at(style: cells.Style, text: str) -> float:
    """A date alone is that day's last second, so that nothing shows before it was known."""
    if text.lower() in cells.EMPTY:
        return np.nan
    ts = style.instant(text)
    if not 0 <= ts < MAX_TS:
        raise ValueError("is not a time since 1970")
    moment = datetime.fromtimestamp(ts, style.zone)
    if ":" not in text and moment.time() == time() and _has_no_offset(style, text):
        return (moment + timedelta(days=1)).timestamp() - 1
    return ts


@dataclass
class Clock:
    """One file's times. Give it the file's rows in order."""

    name: str
    reread: Reread
    zone: tzinfo | None
    bars_from_start: bool
    bar_length: float = 0
    undecided: int = 0  # rows of a repeated hour whose order does not say which they are
    _shifts: Floats | None = None
    _done: int = 0

    def times(self, rows: Rows) -> Floats:
        ts, repeated = self._as_written(rows)
        if self._shifts is None and (self.bars_from_start or repeated.any()):
            self._shifts = self._survey()
        start, self._done = self._done, self._done + len(ts)
        return ts if self._shifts is None else ts + self._shifts[start : self._done]

    def _as_written(self, rows: Rows) -> tuple[Floats, Floats]:
        """The times, and for each in a repeated daylight-saving hour the length of the shift."""
        rows = in_zone(rows, "ts", self.zone)
        ts = np.array(rows.instants("ts"))
        periods, places = np.unique(ts.clip(0, MAX_TS) // HALF_HOUR, return_inverse=True)
        repeats = [self._repeat(each * HALF_HOUR, rows.style.zone) for each in periods.tolist()]
        repeated = np.array(repeats)[places]
        for at in np.flatnonzero(repeated).tolist():
            repeated[at] *= _has_no_offset(rows.style, rows.columns["ts"][at].strip())
        return ts, repeated

    def _repeat(self, ts: float, written_in: tzinfo) -> float:
        shown = datetime.fromtimestamp(ts, written_in)
        if shown.weekday() != 6 and not self.zone:
            return 0.0
        zones = [written_in] if self.zone else map(ZoneInfo, _USUAL_ZONES)
        return max(
            0.0,
            *(
                shown.replace(tzinfo=zone, fold=1).timestamp()
                - shown.replace(tzinfo=zone, fold=0).timestamp()
                for zone in zones
            ),
        )

    def _survey(self) -> Floats:
        """What to add to each row's time. That depends on the rows around it."""
        numbers: dict[Hashable, int] = {}
        parts = [
            (*self._as_written(rows), [numbers.setdefault(each, len(numbers)) for each in keys])
            for rows, keys in self.reread()
        ]
        ts, repeated, subject = map(np.concatenate, zip(*parts, strict=True))
        shifts = -repeated * self._before_clock_change(ts, repeated > 0, subject)
        if self.bars_from_start:
            gaps = np.abs(_steps(ts + shifts, subject, ts + shifts)[0])
            if not gaps.any():
                raise InputError(f"{self.name} has one bar a market, so their length is unknown.")
            self.bar_length = float(np.quantile(gaps[gaps > 0], 0.5, method="higher"))
        return np.asarray(shifts + self.bar_length)

    def _before_clock_change(self, ts: Floats, repeated: Flags, subject: NDArray[np.intp]) -> Flags:
        """The rows that come before the clock steps back."""
        steps, ends = _steps(ts, subject, np.arange(len(ts)))
        direction = -1 if (steps < 0).sum() > (steps > 0).sum() else 1
        in_order = repeated[ends[steps * direction < 0]].all()
        nights, runs = defaultdict(list), defaultdict(list)
        for at in np.flatnonzero(repeated)[::direction].tolist():
            # Clocks go back at weekends, and these weeks start on Thursday.
            night = ts[at] // (7 * DAY)
            nights[night].append(at)
            runs[night, subject[at]].append(at)
        turns = {night: _steps_back(ts, run) for night, run in nights.items()}

        first = np.zeros(len(ts), bool)
        for (night, _), run in runs.items():
            own = _steps_back(ts, run)
            if not self.zone:
                if len(own) == 1 and in_order:
                    raise InputError(
                        f"{self.name} repeats an hour on {_day(ts[run[0]], UTC)}, as a local "
                        f"clock does when summer time ends. {ASK_FOR_ZONE}"
                    )
            elif len(own) > 1:
                raise InputError(
                    f"{self.name} is out of order in the hour that clocks repeat on "
                    f"{_day(ts[run[0]], self.zone)}. Write those times with their UTC offset."
                )
            elif turn := own or (turns[night] if len(turns[night]) == 1 else []):
                first[run] = (np.array(run) - turn[0]) * direction < 0
            else:
                self.undecided += len(run)
        return first


def _steps(
    ts: Floats, subject: NDArray[np.intp], order: NDArray[np.generic]
) -> tuple[Floats, NDArray[np.intp]]:
    """The seconds from each row to its subject's next in `order`, and that next row."""
    rows = np.lexsort((order, subject))
    same = np.diff(subject[rows]) == 0
    return np.diff(ts[rows])[same], rows[1:][same]


def _steps_back(ts: Floats, run: list[int]) -> list[int]:
    """The rows at which the clock has gone back. Hourly rows show the same time twice."""
    steps = np.diff(ts[run])
    if len(run) == 2 and steps[0] == 0:
        return run[1:]
    return [run[at + 1] for at in np.flatnonzero(steps < 0)]


def _has_no_offset(style: cells.Style, text: str) -> bool:
    if text.lower() in cells.EMPTY:
        return False
    return style.instant(text) != replace(style, zone=_ELSEWHERE).instant(text)


def _day(ts: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(ts, zone):%Y-%m-%d}"
