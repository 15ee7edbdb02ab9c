from functools import partial
from random import Random

import pytest

from arena.engine.run import Run
from arena.tape.slices import cut
from seasons.rules import DAY, ONE, micros
from tests.arena.engine.scenarios import Recut, scenario
from tests.support.players import Scripted, Seated
from zorlek.reports.chart_data import ChartData, in_yes_terms
from zorlek.reports.charts import RunCharts
from zorlek.reports.fills import fills_in
from zorlek.reports.histories import add_prices
from zorlek.reports.periods import Periods, period_ends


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
    case.prices = {}
    for block in Recut(case.tape, case.rng).blocks(0):
        add_prices(case.prices, block, list(case.tape.markets.values()))
    return case


def grown(data, case):
    list(data.grow(case.tape, [case.progress.journal], case.tape.last_ts, all_trades=True))
    return data


def test_fills_and_marks_alone_give_the_engine_s_equity(case):
    charts = RunCharts(case.whole, case.cash, case.tape.markets)
    chart = charts.account()["equity"]
    seconds, values = zip(*case.progress.valuations, strict=True)
    assert chart["x"] == list(seconds)
    assert chart["series"][0]["values"] == pytest.approx([v / ONE for v in values], abs=0.0051)

    assert charts.pnl == case.summary.equity - case.cash
    assert sum(market.fees for market in charts.markets) == case.summary.fees
    for market in charts.markets:
        drawn = charts.market(market, case.prices[market.number], case.whole.trades[market.number])
        assert drawn["position"]["series"][0]["values"][-1] == market.position


def test_the_spread_is_each_fill_against_the_mark_of_its_second(case):
    prices = dict(zip(case.tape.markets, map(case.prices.get, range(99)), strict=False))
    spread = 0
    for fill in fills_in([case.progress.journal]):
        shares, price = in_yes_terms(fill)
        spread += shares * (prices[fill["market_id"]].totals_at(fill["ts"]) - price)
    assert case.whole.spread == spread


def test_the_days_add_up_to_the_whole_run(case):
    days = []
    for midnight in range(case.tape.first_ts // DAY * DAY, case.tape.last_ts + 1, DAY):
        marks = {number: int(p.totals_at(midnight - 1)) for number, p in case.prices.items()}
        day = grown(case.whole.day(midnight, marks), case)
        days.append(RunCharts(day, case.cash, case.tape.markets))
    assert sum(day.pnl for day in days) == case.summary.equity - case.cash
    assert sum(market.fills for day in days for market in day.markets) == case.summary.fills
    last = days[-1].account()["equity"]["series"][0]["values"][-1]
    assert last == pytest.approx(case.summary.equity / ONE, abs=0.0051)


def test_chart_data_may_be_stopped_and_stored_after_any_block(case):
    data, tape = ChartData.of(case.tape), Recut(case.tape, case.rng)
    recut = list(cut(tape.blocks(0)))
    tape.blocks = partial(cut, recut)
    while data.through_ts < tape.last_ts:
        next(data.grow(tape, [case.progress.journal], tape.last_ts, all_trades=True), None)
        data = ChartData.from_bytes(data.to_bytes())
    assert data == case.whole


@pytest.mark.parametrize("seed", range(5))
def test_periods_that_merge_as_they_grow_lose_nothing(seed):
    seconds = sorted(Random(seed).choices(range(5 * DAY), k=200))
    periods = Periods(seconds[0], max_points=30)
    for start in range(0, 200, 7):
        periods.add(seconds[start : start + 7], seconds[start : start + 7])
    ends = period_ends(seconds[0], seconds[-1], periods.width)
    assert len(periods.rows) <= len(ends) <= 31
    assert periods.totals_at(ends).tolist() == [sum(s for s in seconds if s <= end) for end in ends]
