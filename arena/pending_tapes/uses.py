"""Giving a season a tape: to decide it, for feedback, or split by date into both."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.models import Tape
from arena.tape.block import TapeSource
from arena.tape.parts import cut_tape
from arena.tape_store.attachment import attach_tapes, require_unguessable
from arena.tape_store.overlap import Footprint, require_secrecy
from seasons.models import Season, Stage
from seasons.rules import DAY
from zorlek.lib.errors import Refused

SPLIT = "split"


def uses_of(season: Season) -> dict[str, str]:
    """What a new tape could be for, with a label for each."""
    taken = set(season.tapes.values_list("stage", flat=True))
    uses: dict[str, str] = {}
    if season.is_given_a_tape and Stage.LIVE not in taken:
        uses[Stage.LIVE] = "Hidden: it decides the ranks" if season.has_secret_tape else "Public"
    if season.feed_traits.takes_feedback_tape and Stage.FEEDBACK not in taken:
        uses[Stage.FEEDBACK] = "Feedback: public, and each upload runs on it at once"
    if len(uses) > 1:
        uses[SPLIT] = "Both: feedback before a date, and hidden from then on"
    return uses


def parts_for(use: str, source: TapeSource, split_ts: int | None) -> dict[str, TapeSource]:
    if use != SPLIT:
        return {use: source}
    if split_ts is None or not source.first_ts < split_ts <= source.last_ts:
        raise Refused("Split it at a date after its first day, and no later than its last.")
    return {
        Stage.LIVE: cut_tape(source, start=split_ts),
        Stage.FEEDBACK: cut_tape(source, stop=split_ts),
    }


def give_tapes(
    season: Season,
    parts: dict[str, TapeSource],
    now: datetime,
    *,
    by: User | None = None,
    settings: dict[str, object] | None = None,
) -> list[Tape]:
    """Attach each part at its stage. `settings` change with it, before any bot runs on it."""
    if not set(parts) <= set(uses_of(season)):
        raise Refused(f"{season} already has a tape for that, or takes none.")
    for stage, source in parts.items():
        require_unguessable(season, source, stage)
        require_secrecy(season, stage, Footprint.of_source(source), now)

    def prepare() -> None:
        season.refresh_from_db()
        if Stage.LIVE in parts and season.awaits_tape(now):
            _postpone_dates(season, now)
        if settings:
            _change_settings(season, settings, now, by)

    return attach_tapes(season, parts, prepare)


def days_of(first_ts: int, last_ts: int) -> int:
    """The UTC days that these seconds touch. A bot can have no more trading days than that."""
    return last_ts // DAY - first_ts // DAY + 1


def shortfall(season: Season, days: int) -> str:
    """A warning, if no bot can be ranked on a tape of this many days."""
    needed = season.rules.min_trading_days
    if days >= needed:
        return ""
    return (
        f"No bot can be ranked on it: a rank in this season needs {needed} trading days, "
        f"and the tape has {days}."
    )


@transaction.atomic
def _postpone_dates(season: Season, now: datetime) -> None:
    wait = now.replace(microsecond=0) - season.live_starts
    if wait.total_seconds() <= 0:
        return
    dates = ("live_starts", "closes", "appeals_close")
    for name in dates:
        setattr(season, name, getattr(season, name) + wait)
    season.save(update_fields=dates)
    body = (
        f"The bots are running. The season now closes at {season.closes:%Y-%m-%d %H:%M} UTC, "
        f"and appeals at {season.appeals_close:%Y-%m-%d %H:%M} UTC."
    )
    season.put_on_record("The season has its tape", body, now)


def _change_settings(
    season: Season, settings: dict[str, object], now: datetime, by: User | None
) -> None:
    before = season.rules.to_json()
    season.settings = season.rules.changed(settings).to_json()
    season.save(update_fields=["settings"])
    changes = [
        f"{name} is now {value}, and was {before[name]}."
        for name, value in season.settings.items()
        if value != before[name]
    ]
    if changes and season.is_frozen(now):
        season.put_on_record("Settings changed to suit the tape", "\n".join(changes), now, by)
