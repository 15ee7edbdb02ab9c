"""A bot's own series, as charts."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from seasons.rules import DAY


def plot_charts(
    plots: Mapping[str, Any], midnight: int | None = None
) -> list[tuple[str, dict[str, Any]]]:
    """Charts and their titles, for the whole run or the day at `midnight`.

    Series named `rain/fast` and `rain/slow` share the chart `rain`.
    """
    charts: dict[str, list[dict[str, Any]]] = {}
    for name, series in sorted(plots.items()):
        ts, shown = series["ts"], slice(None)
        if midnight is not None:
            shown = slice(bisect_left(ts, midnight), bisect_left(ts, midnight + DAY))
        title, _, label = name.rpartition("/")
        line = {"label": label or name, "x": ts[shown], "values": series["values"][shown]}
        charts.setdefault(title or name, []).append(line | {"kind": "step"})
    return [
        (title, {"series": lines, "format": "significant", "height": 190, "group": "account"})
        for title, lines in charts.items()
    ]
