"""SVG medals, skins and emblems. Each engraving is derived from its award, so no two match."""

import hashlib
import math
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from ratings.models import Award
from ratings.scoring.divisions import DIVISIONS
from zorlek.lib.text import printable

STEPS = 240


def award_svg(award: Award) -> str:
    """The medal. It uses no script, link or external font, so it looks the same in a wallet."""
    bot, season = printable(award.entry.bot.name, ""), printable(award.entry.season.name, "")
    return render_to_string(
        "ratings/award.svg",
        engraving(award)
        | {
            "title": award.get_kind_display(),
            "bot": bot,
            "bot_size": min(34, 520 // max(len(bot), 1)),
            "season": season,
            "season_size": min(15, 580 // max(len(season), 1)),
            "simulated": award.entry.season.simulated,
            "leaves": range(18, 150, 14),
        },
    )


def engraving(award: Award) -> dict[str, Any]:
    """A guilloche pattern: one wavy ring around the origin, and the angles to repeat it at."""
    name = f"{award.entry.season.slug}/{award.entry.bot.slug}/{award.kind}"
    digest = hashlib.sha256(name.encode()).digest()
    lobes, ripple, cuts = 5 + digest[0] % 8, 2 + digest[1] % 2, 5 + digest[2] % 4
    depth, texture = 14 + digest[3] / 32, digest[4] / 48
    points = []
    for step in range(STEPS):
        angle = math.tau * step / STEPS
        radius = 78 + depth * math.cos(lobes * angle) + texture * math.cos(lobes * ripple * angle)
        points.append(f"{radius * math.sin(angle):.1f},{-radius * math.cos(angle):.1f}")
    return {
        "emblem": EMBLEMS[award.kind],
        "ring": " ".join(points),
        "turns": [f"{360 / lobes * cut / cuts:.2f}" for cut in range(cuts)],
    }


class Emblem(NamedTuple):
    ground: str
    metal: str
    glyph: str


GOLD, SILVER, BRONZE, NIGHT = "#edc567", "#d9dee8", "#e3ad80", "#101a3f"

_FLAME = (
    "M16 6c1 4 6 6.5 6 12a6 6 0 0 1-12 0c0-2.5 1.3-4 2.6-5.4"
    "c.3 1.6.9 2.4 1.7 2.9C14 12 14.4 9 16 6z"
)
_ARROW = "M16 5.5l5.5 8h-4.3v6l3.3 3v4L16 23l-4.5 3.5v-4l3.3-3v-6h-4.3z"
_LAMBDA = "M14.2 7h3.6L24 23h-4.2L16 12.4 12.2 23H8z"
_HELMET = (
    "M8 11.5a9.2 9.2 0 0 1 16 0l-2.7 1.2a6.3 6.3 0 0 0-10.6 0z"
    "M10.5 16.5a5.5 5.5 0 0 1 11 0V23l-4 3v-6.5l2.4-1v-1.7h-3v4h-1.8v-4h-3v1.7l2.4 1V26l-4-3z"
)
_CROWN = "M7 10.5l5 4.5 4-7.5 4 7.5 5-4.5-2 10H9zM9 22h14v2H9z"
_TEMPLE = "M16 6l9 6H7zM9 13.5h2.8v7H9zm5.6 0h2.8v7h-2.8zm5.6 0H23v7h-2.8zM8 22h16v2H8z"
_PEAK = "M17.5 7L26 23H6l5.5-9.5 2 3z"
_STAR = (
    "M16 4l1.8 7.7L23 9l-2.7 5.2L28 16l-7.7 1.8L23 23l-5.2-2.7L16 28"
    "l-1.8-7.7L9 23l2.7-5.2L4 16l7.7-1.8L9 9l5.2 2.7z"
)


def _numeral(strokes: int) -> str:
    width = 5 * strokes + 3
    left = 16 - width / 2
    bars = "".join(f"M{left + 2.5 + 5 * n} 10h3v12h-3z" for n in range(strokes))
    return f"M{left} 8h{width}v2h-{width}zM{left} 22h{width}v2h-{width}z{bars}"


_LADDER = (
    Emblem("#4b5468", SILVER, _FLAME),
    Emblem("#1d6147", "#d5f0df", _ARROW),
    Emblem("#1f3f9e", SILVER, _LAMBDA),
    Emblem("#921f30", "#f6d9b0", _HELMET),
    Emblem("#55268a", GOLD, _CROWN),
    Emblem(NIGHT, GOLD, _TEMPLE),
)

# By award kind. Glyphs are SVG paths in a 32 by 32 box.
EMBLEMS = {
    "composite-1": Emblem("#3b2a08", GOLD, _numeral(1)),
    "composite-2": Emblem("#252e44", SILVER, _numeral(2)),
    "composite-3": Emblem("#43230f", BRONZE, _numeral(3)),
    "archon": Emblem("#23104a", GOLD, _STAR),
    "apex-trader": Emblem("#07403f", GOLD, _PEAK),
    **{f"division-{d.slug}": emblem for d, emblem in zip(DIVISIONS, _LADDER, strict=True)},
}
