"""Each award's medal and skin, as SVG. The engraving is drawn from the award, so no two match."""

import hashlib
import math
from typing import Any

from django.template.loader import render_to_string

from ratings.emblems import EMBLEMS
from ratings.models import Award
from zorlek.text import printable

STEPS = 240


def award_svg(award: Award) -> str:
    """It holds no script, link or outside font, so it shows the same in a wallet."""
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
    """A guilloche: one wavy ring about the origin, and the angles at which it is cut again."""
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
