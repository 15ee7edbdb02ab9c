"""The six bands of the Rating board."""

from typing import NamedTuple


class Division(NamedTuple):
    slug: str
    name: str
    floor: int | None


DIVISIONS = (
    Division("initiate", "Initiate", None),
    Division("auxiliary", "Auxiliary", 1200),
    Division("hoplite", "Hoplite", 1500),
    Division("centurion", "Centurion", 1800),
    Division("sovereign", "Sovereign", 2100),
    Division("archon", "Archon", 2400),
)
BY_SLUG = {division.slug: division for division in DIVISIONS}


def division_of(rating: float) -> Division:
    return next(d for d in reversed(DIVISIONS) if d.floor is None or rating >= d.floor)
