import json

import pytest

from arena.engine.calls.plots import MAX_POINTS, Plots


def plotted(seconds):
    plots = Plots()
    for ts in seconds:
        assert plots.take(ts, b'+{"x":%d.0}\t[]' % ts) == b"[]"
    return plots


def test_a_long_series_is_thinned_evenly_and_keeps_its_end():
    series = plotted(range(9_001)).series["x"]
    assert MAX_POINTS // 2 <= len(series["ts"]) <= MAX_POINTS
    assert series["ts"] == series["values"] == [*range(7, 9_000, 8), 9_000]


def test_a_recovered_run_goes_on_from_what_was_stored():
    recovered = plotted(range(5, 20))
    recovered.resume(json.loads(json.dumps(plotted(range(10)).series)))
    assert recovered.series == plotted(range(20)).series


@pytest.mark.parametrize("points", [b"[", b"[1]", b'{"x":NaN}', b'{"x":"1"}', b'{"x":1e999}'])
def test_what_is_no_point_is_dropped(points):
    plots = Plots()
    assert (plots.take(0, b"+" + points + b"\t[]"), plots.series) == (b"[]", {})


def test_a_name_is_made_fit_for_a_database():
    plots = Plots()
    plots.take(0, rb'+{"a\u0000\ud800":1.0}')
    assert list(plots.series) == ["a ?"]
