import pytest

from arena.tape.memory import tape_of
from ratings.scoring.composite import daily_returns, score
from seasons.rules import DAY, HOUR
from tests.arena.engine.playing import row
from tests.zorlek.research.bots import RISING, START, UP_THEN_DOWN, write_files
from zorlek.research import InputError, backtest, sweep
from zorlek.research.experiments.walk_forward import folds_of
from zorlek.sdk import Order

pytestmark = pytest.mark.sandbox


def test_each_result_is_that_of_a_separate_backtest_and_failures_stop_nothing(tmp_path):
    bot, tape = write_files(tmp_path, RISING)
    grid = {"fault": ["exit", "raise", ""], "size": [10, 2_000]}
    swept = sweep(bot, tape, grid, start="2026-01-03", jobs=1, in_process=True)
    statuses = ["ok", "ok", "failed", "failed", "disqualified", "disqualified"]
    assert swept.table["status"].to_pylist() == statuses
    assert swept.best == {"fault": "", "size": 2_000}
    for run in swept.runs[:2]:
        alone = backtest(bot, tape, run["params"], start="2026-01-03").to_json()
        for name in ("journal_hash", "score", "closes", "markets"):
            assert run[name] == alone[name]
        assert (run["luck"]["t"], run["luck"]["tries"]) == (alone["luck"]["t"], 6)


def test_each_fold_is_scored_on_its_own_days_and_one_market_proves_nothing(tmp_path):
    bot, tape = write_files(tmp_path, RISING)
    walk = sweep(bot, tape, {"outcome": ["no", "yes"]}, folds=2, jobs=1).walk_forward
    assert [(fold["from"] - START) // DAY for fold in walk["folds"]] == [8, 16]
    returns = []
    for fold in walk["folds"]:
        past = backtest(bot, tape, fold["params"], stop=fold["from"])
        ahead = backtest(bot, tape, fold["params"], start=fold["from"], stop=fold["to"])
        assert (fold["in_sample"], fold["out_of_sample"]) == (past.score, ahead.score)
        returns += daily_returns(10_000, ahead.closes)
    closes = [10_000.0]
    for gain in returns:
        closes.append(closes[-1] * (1 + gain))
    assert walk["out_of_sample"] == pytest.approx(score(10_000, closes[1:]).total)
    assert walk["out_of_sample"] > walk["idle"] == 40
    assert (walk["luck"]["verdict"], walk["looks_like_luck"]) == ("too few events to tell", True)


def test_a_winner_of_the_past_that_then_loses_looks_like_luck(tmp_path):
    class Holder:
        tick_interval = DAY
        outcome = "yes"
        unused = 0

        def on_tick(self, state):
            return [] if state.cash < 10_000 else [Order.buy("m", 1000, outcome=self.outcome)]

    _, tape = write_files(tmp_path, UP_THEN_DOWN)
    swept = sweep(Holder, tape, {"outcome": "yes,no", "unused": [1, 2]}, folds=1, jobs=1)
    walk = swept.walk_forward
    assert walk["out_of_sample"] < 40 < walk["in_sample"]
    assert walk["looks_like_luck"]
    assert "Out of sample it lost" in swept._repr_html_()
    [warning] = swept.warnings
    assert warning.startswith("unused made no difference")


def test_folds_share_the_days_that_have_prices():
    quote = {"market_id": "rain", "bid": 0.4, "ask": 0.42}
    rows = [{"ts": 0, **quote}, {"ts": 3 * DAY - 1, "market_id": "rain"}, {"ts": 13 * DAY, **quote}]
    tape = tape_of(rows, last_ts=18 * DAY - 1)  # ten of its days are an outage
    folds = folds_of(tape, 3)
    assert [(fold.stop - fold.start - 1) // DAY + 1 for fold in folds] == [12, 2, 2]
    assert folds[-1].stop == tape.last_ts + 1


def test_a_tape_of_a_few_hours_is_cut_at_whole_hours():
    tape = tape_of([row(START + 60)], last_ts=START + 4 * HOUR + 59)
    assert [(fold.start - START) / HOUR for fold in folds_of(tape, 3)] == [1, 2, 3]


def test_a_tape_too_short_for_its_folds_is_refused():
    with pytest.raises(InputError, match="too few prices for 3 folds"):
        folds_of(tape_of([row(START)], last_ts=START + 100), 3)


def test_a_fold_warms_up_on_the_days_before_it_without_trading(tmp_path):
    class Patient:
        tick_interval = DAY
        days = 10

        def on_tick(self, state):
            is_warm = len(state.history("m", self.days)) == self.days
            return [Order.buy("m", 100)] if is_warm and state.cash == 10_000 else []

    _, tape = write_files(tmp_path, RISING)
    folds = sweep(Patient, tape, {"days": [10]}, folds=2, jobs=1).walk_forward["folds"]
    assert [fold["fills"] for fold in folds] == [1, 1]


def test_a_bot_that_remembers_having_ordered_still_trades_in_each_fold(tmp_path):
    class Once:
        tick_interval = DAY
        days, bought = 3, False

        def on_tick(self, state):
            if len(state.history("m", self.days)) == self.days and not self.bought:
                self.bought = True
                return [Order.buy("m", 100)]
            return []

    _, tape = write_files(tmp_path, RISING)
    folds = sweep(Once, tape, {"days": [3]}, folds=2, jobs=1).walk_forward["folds"]
    # It buys in the fold's first second, and gains 16 cents a share less the spread and the fee.
    assert [(fold["fills"], round(fold["equity"] - 10_000)) for fold in folds] == [(1, 14)] * 2


def test_a_rule_is_swept_beside_the_parameters(tmp_path):
    bot, tape = write_files(tmp_path, RISING[:3])
    swept = sweep(bot, tape, {"size": [100]}, rules={"taker_fee": [0, 0.02]}, in_process=True)
    assert swept.table.select(["taker_fee", "fees"]).to_pylist() == [
        {"taker_fee": 0, "fees": 0},
        {"taker_fee": 0.02, "fees": 0.422},
    ]
