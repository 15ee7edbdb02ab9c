"""Other people's text, without the characters that terminals, XML and databases act on."""


def printable(text: str, mask: str = " ") -> str:
    return "".join(char if char.isprintable() else mask for char in text)


def escaped(text: str) -> str:
    """For names, where the reader must see what the odd character was."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
