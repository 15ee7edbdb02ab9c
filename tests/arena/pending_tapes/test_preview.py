from arena.pending_tapes.preview import preview_of
from arena.tape.simulated_series import simulate_rolling


def test_a_rolling_tapes_chart_is_filled_by_one_event():
    lines = preview_of(simulate_rolling(4))["chart"]["series"]
    assert len(lines) == 4
    assert all(line["values"].count(None) < len(line["values"]) / 10 for line in lines)
