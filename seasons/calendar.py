"""The steps of a season's calendar, and which fields are frozen at each point."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from seasons.models import Phase, Season
from seasons.presets import CALENDAR

# Builders rely on these when they enter, so they freeze when the window opens.
TERMS = (
    *("slug", "format", "feed", "series", "settings", "prize_pool", "prize_split", "sponsor"),
    *("adults_only", "unlisted"),  # after that, unlisting needs a reason and is announced
)
# A live or forward season's tapes are created from its dates this long before the window closes.
FEED_NOTICE = timedelta(minutes=10)


@dataclass(frozen=True)
class Step:
    phase: Phase
    label: str
    meaning: str
    starts: datetime | None
    ends: datetime | None
    ending: str = ""  # what its deadline is called


def steps(season: Season) -> list[Step]:
    """In order, with no gap between them, from before the window opens to the final results."""
    plan = [
        (Phase.UPCOMING, "Upcoming", "Build and backtest.", season.window_opens, "Entries open"),
        *_contest(season),
        (
            Phase.CLOSED,
            "Audit and appeals",
            "Results are locked, the top bots are audited, and any builder may appeal.",
            season.closes if season.is_practice else season.appeals_close,
            "Appeals close",
        ),
    ]
    found, starts = [], None
    for phase, label, meaning, ends, ending in plan:
        if starts is None or starts < ends:
            found.append(Step(phase, label, meaning, starts, ends, ending))
            starts = ends
    settled = "" if season.is_practice else ", once any audit or appeal has been settled"
    last = f"The standings are final{settled}."
    return [*found, Step(Phase.FINAL, "Ended", last, starts, None)]


def current_step(season: Season, now: datetime) -> Step:
    if season.cancelled_at:
        return Step(Phase.FINAL, "Cancelled", season.cancelled_because, season.cancelled_at, None)
    if season.awaits_tape(now):
        meaning = (
            "Its markets are being chosen. The bots will run from the start, and lose nothing."
            if season.forward
            else "The bots run once it has a tape, and the later dates then move by the wait."
        )
        return Step(Phase.LIVE, "Waiting for its tape", meaning, season.window_closes, None)
    return next(step for step in steps(season) if step.ends is None or now < step.ends)


def _contest(season: Season) -> list[tuple[Phase, str, str, datetime, str]]:
    if season.is_practice:
        meaning = "Each accepted upload runs at once and lands on the board."
        return [(Phase.WINDOW, "Open", meaning, season.closes, "Closes")]
    if season.traits.on_chain:
        early, late = "Register your bot's address.", "Trades count. Late entries are welcome."
        return [
            (Phase.WINDOW, "Registration", early, season.live_starts, "Goes live"),
            (Phase.LIVE, "Live", late, season.closes, "Closes"),
        ]
    meaning = "Enter, form a team, and upload new versions."
    window = (Phase.WINDOW, "Submission window", meaning, season.window_closes, "Uploads close")
    if season.forward:
        fixed = "series" if season.series else "markets"
        meaning = f"The {fixed} are fixed. Each day's prices are fetched, and every entry runs on."
        return [window, (Phase.LIVE, "Running", meaning, season.closes, "Closes")]
    if season.has_secret_tape:
        meaning = "Every entry runs once on the hidden tape."
        return [window, (Phase.LIVE, "Running", meaning, season.closes, "Closes")]
    rehearsal = "Paper trading on the live feed under the full rules. It counts for nothing."
    return [
        window,
        (Phase.SHAKEDOWN, "Shakedown", rehearsal, season.live_starts, "Goes live"),
        (Phase.LIVE, "Live", "Every second counts, and code is frozen.", season.closes, "Closes"),
    ]


def frozen_fields(season: Season, now: datetime) -> set[str]:
    if not season.is_frozen(now):
        return set()
    passed = {name for name in CALENDAR if getattr(season, name) <= now}
    if (season.has_live_feed or season.forward) and now >= season.window_closes - FEED_NOTICE:
        passed |= {"window_closes", "live_starts", "closes"}
    return {*TERMS, *passed}
