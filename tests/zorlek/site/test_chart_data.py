import json

import pytest

from arena.engine.run import Run
from seasons.rules import DAY, ONE, micros
from tests.arena.engine.scenarios import Recut, scenario
from tests.support.players import Scripted, Seated
from zorlek.site.runs import chart_data
from zorlek.site.runs.chart_data import ChartData
from zorlek.site.runs.charts import RunCharts


@pytest.fixture(params=range(12))
def case(request):
    case = scenario(request.param)
    run = Run(case.tape, case.rules, 1, Seated(lambda: Scripted(case.script)), sample_every=1)
    run.advance(case.tape.last_ts)
    case.progress, case.summary, case.cash = (
        run.take(),
        run.summary(),
        micros(case.rules.starting_cash),
    )
    case.whole = grown(ChartData.of(case.tape), case)
    return case


def grown(data, case):
    list(data.grow(case.tape, [case.progress.journal], case.tape.last_ts))
    return data


def test_fills_and_marks_alone_give_the_engine_s_equity(case):
    charts = RunCharts(case.whole, case.cash, case.tape.markets)
    chart = charts.account()["equity"]
    seconds, values = zip(*case.progress.valuations, strict=True)
    assert chart["x"] == list(seconds)
    assert chart["series"][0]["values"] == pytest.approx([v / ONE for v in values], abs=0.0051)

    markets = charts.markets()
    assert sum(market.pnl for market in markets) == case.summary.equity - case.cash
    assert sum(market.fees for market in markets) == case.summary.fees
    for market in markets:
        held = charts.market(market.market_id)["position"]["series"][0]["values"]
        assert held[-1] == market.position


def test_the_days_add_up_to_the_whole_run(case):
    midnights = range(case.tape.first_ts // DAY * DAY, case.tape.last_ts + 1, DAY)
    days = [grown(case.whole.day(midnight), case) for midnight in midnights]
    markets = [m for day in days for m in RunCharts(day, case.cash, case.tape.markets).markets()]
    assert sum(market.pnl for market in markets) == case.summary.equity - case.cash
    assert sum(market.fills for market in markets) == case.summary.fills


def test_chart_data_may_be_stopped_and_stored_after_any_block(case):
    data, tape = ChartData.of(case.tape), Recut(case.tape, case.rng)
    while data.through_ts < tape.last_ts:
        next(data.grow(tape, [case.progress.journal], tape.last_ts), None)
        data = ChartData(**json.loads(json.dumps(vars(data))))
    assert data == case.whole


def test_periods_that_merge_as_a_run_grows_lose_nothing(case, monkeypatch):
    monkeypatch.setattr(chart_data, "MOST_POINTS", 3)
    data, tape = ChartData.of(case.tape), case.tape
    stops = sorted(case.rng.randint(tape.first_ts, tape.last_ts) for _ in range(5))
    for until in (tape.first_ts + 1, *stops, tape.last_ts):
        list(data.grow(tape, [case.progress.journal], until))
    assert data.width > 1
    assert data == grown(ChartData.of(tape), case)
