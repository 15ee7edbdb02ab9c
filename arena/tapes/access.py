"""Who may see a tape."""

from datetime import datetime

from arena.models import Tape


def is_public(tape: Tape, now: datetime) -> bool:
    """Whether anyone may see its prices and markets. Only a recorded season has a secret."""
    return not tape.season.hides_tape(now)


def is_downloadable(tape: Tape, now: datetime) -> bool:
    return bool(tape.file) and is_public(tape, now)
