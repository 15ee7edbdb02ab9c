"""Other people's text, without the characters that terminals, XML and databases act on."""


def printable(text: str, mask: str = " ") -> str:
    return "".join(char if char.isprintable() else mask for char in text)


def escaped(text: str) -> str:
    """For names, where the reader must see what the odd character was."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def rough_duration(seconds: float) -> str:
    """For an estimate, in one unit."""
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return "a second"
