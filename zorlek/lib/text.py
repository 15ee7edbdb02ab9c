"""Other people's text, without the characters that terminals, XML and databases act on."""

import re
import unicodedata
from collections.abc import Sequence

# Python calls these printable, but they draw nothing: Unicode's default ignorable letters and
# marks, and three blank symbols. A variation selector is allowed only in an emoji.
_INVISIBLE = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0d\uffa0\ufffc"
    r"\U0001d159\U000e0100-\U000e01ef]|(?<![^\w -~])[\ufe0e\ufe0f](?!\u20e3)|[\ufe0e\ufe0f]{2}"
)


def is_visible(name: str) -> bool:
    """Whether there is something to see, and no character that cannot be seen."""
    has_body = any(unicodedata.category(char)[0] in "LNPS" for char in name)
    return has_body and name.isprintable() and not _INVISIBLE.search(name)


def printable(text: str, mask: str = " ") -> str:
    return "".join(char if char.isprintable() else mask for char in text)


def escaped(text: str) -> str:
    """For names, where the reader must see what the odd character was."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def abridged_list(names: Sequence[str], limit: int) -> str:
    """As in "a, b and 3 more"."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def rough_duration(seconds: float) -> str:
    """For an estimate, in one unit."""
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return "a second"
