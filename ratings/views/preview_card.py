"""Draws a link's preview picture, in the site's night colours and its own fonts."""

import io
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from zorlek.lib.resources import STATIC_DIR

WIDTH, HEIGHT = 1200, 630
SCALE = 2  # Pillow does not smooth lines, so the card is drawn large and then reduced
MARGIN = 72
NIGHT, INK, MUTED, GOLD, AREA = "#101a3f", "#f2f3f9", "#b7c0de", "#e4b866", "#1a275c"
TEXT = STATIC_DIR / "vendor/inter/inter-latin-wght-normal.woff2"
DISPLAY = STATIC_DIR / "vendor/marcellus/marcellus-latin-400-normal.woff2"
# Beyond Latin-1, the fonts have only some punctuation.
PUNCTUATION = "\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{RIGHT SINGLE QUOTATION MARK}…"


class Card(NamedTuple):
    site: str
    eyebrow: str
    title: str
    plain_title: str  # for a title in a script that the fonts lack
    stats: Sequence[tuple[str, str]]  # up to three labels, each with its figure
    curve: Sequence[Sequence[int]]  # seconds and values


def draw(card: Card) -> bytes:
    image = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), NIGHT)
    pen = ImageDraw.Draw(image)
    if len(card.curve) > 1:
        _curve(pen, card.curve)
    room = WIDTH - 2 * MARGIN
    title = (
        card.plain_title if _latin(card.title).count("?") > card.title.count("?") else card.title
    )
    _write(pen, card.eyebrow.upper(), MARGIN, 92, room * 0.7, 26, GOLD)
    _write(
        pen, card.site.upper(), WIDTH - MARGIN, 92, room * 0.25, 30, MUTED, display=True, end=True
    )
    _write(pen, title, MARGIN, 196, room, 88 if len(title) < 22 else 56, INK, display=True)
    for place, (label, figure) in enumerate(card.stats):
        left = MARGIN + place * room / 3
        _write(pen, label, left, 274, room / 3 - 20, 26, MUTED)
        _write(pen, figure, left, 338, room / 3 - 20, 54, INK)
    png = io.BytesIO()
    image.reduce(SCALE).save(png, "PNG")
    return png.getvalue()


def _curve(pen: ImageDraw.ImageDraw, curve: Sequence[Sequence[int]]) -> None:
    first, last = curve[0][0], curve[-1][0]
    low, high = min(value for _, value in curve), max(value for _, value in curve)
    points = [
        (
            (ts - first) / (last - first) * WIDTH * SCALE,
            (590 - 200 * ((value - low) / (high - low) if high > low else 0.5)) * SCALE,
        )
        for ts, value in curve
    ]
    pen.polygon([*points, (WIDTH * SCALE, HEIGHT * SCALE), (0, HEIGHT * SCALE)], AREA)
    pen.line(points, GOLD, 4 * SCALE, "curve")


def _write(
    pen: ImageDraw.ImageDraw,
    text: str,
    x: float,
    baseline: float,
    room: float,
    size: int,
    colour: str,
    *,
    display: bool = False,
    end: bool = False,
) -> None:
    font = ImageFont.truetype(DISPLAY if display else TEXT, size * SCALE)
    text = _latin(text)
    while font.getlength(text) > room * SCALE:
        text = f"{text[:-2]}…"
    pen.text((x * SCALE, baseline * SCALE), text, colour, font, anchor="rs" if end else "ls")


def _latin(text: str) -> str:
    """Other letters lose their accents, or become question marks."""

    def shown(char: str) -> str:
        if ord(char) < 256 or char in PUNCTUATION:
            return char
        base = unicodedata.normalize("NFKD", char)[0]
        return base if base.isascii() else "?"

    return "".join(map(shown, text))
