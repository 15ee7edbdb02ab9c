"""A bot's own series, as charts."""

from collections.abc import Mapping
from typing import Any


def plot_charts(plots: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Charts and their titles. Series named `rain/fast` and `rain/slow` share the chart `rain`."""
    charts: dict[str, list[dict[str, Any]]] = {}
    for name, series in sorted(plots.items()):
        title, _, label = name.rpartition("/")
        line = {"label": label or name, "x": series["ts"], "values": series["values"]}
        charts.setdefault(title or name, []).append(line | {"kind": "step"})
    return [
        (title, {"series": lines, "format": "price", "height": 190, "group": "account"})
        for title, lines in charts.items()
    ]
