"""One finding about a deployment. The status page, the alerts and `zorlek doctor` share them."""

from typing import Literal, NamedTuple

from seasons.rules import DAY, HOUR, MINUTE

Level = Literal["ok", "warning", "fault"]
LEVELS: tuple[Level, ...] = ("ok", "warning", "fault")


class Check(NamedTuple):
    """Maintainers are mailed about a fault. `name` and `summary` are public; `detail` is not."""

    name: str
    level: Level
    summary: str
    detail: str = ""


def worst(checks: list[Check]) -> Level:
    return max((check.level for check in checks), key=LEVELS.index, default=LEVELS[0])


def span(seconds: float) -> str:
    seconds = max(0, int(seconds))
    for unit, name in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= 2 * unit:
            return f"{seconds // unit} {name}"
    return f"{seconds} s"
