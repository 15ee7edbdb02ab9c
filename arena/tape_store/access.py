"""Who may see a tape."""

from datetime import datetime

from arena.models import Tape
from seasons.models import Season, Stage


def is_public(tape: Tape, now: datetime) -> bool:
    """Whether anyone may see its prices and markets. Only a recorded season hides them."""
    return tape.phase == Stage.FEEDBACK or not tape.season.hides_tape(now)


def results_are_public(tape: Tape, now: datetime) -> bool:
    """Whether anyone may see the figures of its runs, which is often before they see the tape."""
    return tape.phase == Stage.FEEDBACK or not tape.season.hides_results(now)


def public_tape(season: Season, now: datetime) -> Tape | None:
    """The live stage's tape, unless there is none or it is hidden."""
    return None if season.hides_tape(now) else season.tapes.filter(phase=Stage.LIVE).first()


def is_downloadable(tape: Tape, now: datetime) -> bool:
    return bool(tape.file) and is_public(tape, now)
