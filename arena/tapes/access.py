"""Who may see a tape."""

from datetime import datetime

from arena.models import Tape
from seasons.models import Feed


def is_public(tape: Tape, now: datetime) -> bool:
    """Whether anyone may see its prices and markets. Only a recorded season has a secret."""
    return tape.season.feed != Feed.RECORDED or now >= tape.season.closes


def is_downloadable(tape: Tape, now: datetime) -> bool:
    return bool(tape.file) and is_public(tape, now)
