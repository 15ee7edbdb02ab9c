"""Charts are drawn twice: as plain SVG here, and by uPlot where JavaScript runs."""

import json
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from django import template
from django.utils.html import format_html

from zorlek.lib import figures

register = template.Library()

SVG_POINTS = 300
FORMATS: dict[str, Callable[[float], str]] = {
    "money": lambda value: figures.number(value, 2),
    "price": lambda value: figures.number(value, 4),
    "percent": figures.percent,
    "number": figures.number,
    "significant": "{:,.6g}".format,
}


@register.simple_tag
def sparkline(values: Sequence[float | None] | None) -> str:
    known = [value for value in values or () if value is not None]
    if len(known) < 2:
        return ""
    low, high = min(known), max(known)
    # The view box does the scaling of x, which keeps a board of fifty of these cheap.
    top, scale = (high, 100 / (high - low)) if high > low else (high + 50, 1)
    points = " ".join(f"{x},{int((top - y) * scale)}" for x, y in enumerate(known))
    return format_html(
        '<svg class="sparkline {}" viewBox="0 0 {} 100" preserveAspectRatio="none" '
        'aria-hidden="true"><polyline points="{}"/></svg>',
        figures.tone(known[-1] - known[0]),
        len(known) - 1,
        points,
    )


@register.inclusion_tag("parts/chart.html")
def chart(spec: dict[str, Any], label: str) -> dict[str, Any]:
    """`spec` may list `gaps`, the first and last second of each, in which no line is drawn."""
    shared_x, gaps = spec.get("x", []), spec.get("gaps", [])
    drawn = [_with_gaps(series, shared_x, gaps) for series in spec["series"]]
    has_gaps = drawn != list(spec["series"])
    spec = {name: value for name, value in spec.items() if name != "gaps"} | {"series": drawn}
    lines = [
        (series.get("colour", str(index % 6 + 1)), points)
        for index, series in enumerate(drawn)
        if series.get("kind") != "points"
        for points in _unbroken_lines(series, shared_x)
    ]
    if not lines:
        return {"label": label}
    xs, ys = zip(*(point for _, points in lines for point in points), strict=True)
    first, last, low, high = min(xs), max(xs), min(ys), max(ys)

    def place(x: float, y: float) -> str:
        across = (x - first) / (last - first) if last > first else 0.5
        down = (high - y) / (high - low) if high > low else 0.5
        return f"{across * 1000:.0f},{down * 200:.0f}"

    show = FORMATS[spec.get("format", "number")]
    return {
        "label": label,
        # An attribute, because htmx drops script elements from what it swaps in.
        "spec": json.dumps(spec, separators=(",", ":")),
        "has_gaps": has_gaps,
        "lines": [(colour, " ".join(place(*p) for p in _thin(points))) for colour, points in lines],
        "first": first,
        "last": last,
        "low": show(low),
        "high": show(high),
    }


def _with_gaps(
    series: dict[str, Any], shared_x: Sequence[float], gaps: Sequence[Sequence[int]]
) -> dict[str, Any]:
    if not gaps or series.get("kind") == "points":
        return series
    edges = [edge for first, last in gaps for edge in (first, last + 1)]
    pairs = zip(series.get("x", shared_x), series["values"], strict=False)
    return series | {"values": [None if bisect_right(edges, x) % 2 else y for x, y in pairs]}


def _unbroken_lines(
    series: dict[str, Any], shared_x: Sequence[float]
) -> list[list[tuple[float, float]]]:
    pairs = zip(series.get("x", shared_x), series["values"], strict=False)
    parts = groupby(pairs, key=lambda point: point[1] is not None)
    return [list(points) for known, points in parts if known]


def _thin(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [*points[: -1 : len(points) // SVG_POINTS + 1], points[-1]]
