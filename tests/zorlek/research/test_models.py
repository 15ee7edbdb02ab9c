"""Datasets, refitting and hindsight: a model sees nothing before it was known."""

import pytest

from arena.tape.block import MarketInfo
from arena.tape.files import write_tape
from arena.tape.memory import tape_of
from seasons.rules import DAY, HOUR
from tests.arena.engine.playing import row
from tests.zorlek.research.bots import START
from zorlek.research import InputError, backtest, dataset, sweep
from zorlek.sdk import LookaheadError, Order

DAYS = 36
WINNERS = {f"day-{day}": int(day % 3 > 0) for day in range(DAYS)}


@pytest.fixture
def tape(tmp_path):
    """A market a day at even odds, which pays at noon."""
    rows = []
    for day, (name, payout) in enumerate(WINNERS.items()):
        ts = START + day * DAY
        rows += [row(ts, 0.49, 0.51, name), row(ts + HOUR, 0.48, 0.50, name)]
        rows.append({"ts": ts + 12 * HOUR, "market_id": name, "payout": payout})
    markets = dict.fromkeys(WINNERS, MarketInfo(series="daily"))
    write_tape(
        tape_of(rows, markets=markets, last_ts=START + DAYS * DAY - 1), tmp_path / "t.parquet"
    )
    return tmp_path / "t.parquet"


def test_a_dataset_has_what_the_bot_saw_and_labels_only_once_they_are_known(tape):
    def features(state, market_id):
        return {"ask": state.ticks[market_id].ask, "seen": len(state.history(market_id, 9))}

    rows = dataset(features, tape, every=6 * HOUR, stop=START + DAY + 7 * HOUR).to_pylist()
    assert [(each["ask"], each["seen"]) for each in rows] == [(0.51, 1), (0.5, 2)] * 2
    labels = [(each["payout"], each["payout_ts"]) for each in rows]
    assert labels == [(0, START + 12 * HOUR)] * 2 + [(None, None)] * 2


def test_features_that_look_ahead_are_refused(tape):
    with pytest.raises(LookaheadError):
        dataset(lambda state, name: {"next": state.tick_at(name, state.ts + HOUR)}, tape)


class Knowing:
    tick_interval = DAY
    results = None

    def on_tick(self, state):
        known = self.results or {}
        return [
            Order.buy(name, 100, outcome="yes" if known[name] else "no")
            for name, tick in state.ticks.items()
            if name in known and tick.payout is None
        ]


def results_in(past):
    paid = past.select(["market_id", "payout"]).drop_null().to_pydict()
    return {"results": dict(zip(*paid.values(), strict=True))}


def test_fit_is_given_only_each_folds_past(tape):
    ends = []

    def fit(past):
        ends.append(max(past["ts"].to_pylist()))
        return results_in(past)

    walk = sweep(Knowing, tape, folds=2, fit=fit, jobs=1).walk_forward
    assert all(end < fold["from"] for end, fold in zip(ends[1:], walk["folds"], strict=True))
    assert [fold["fills"] for fold in walk["folds"]] == [0, 0]


def test_fit_without_folds_is_refused(tape):
    with pytest.raises(InputError, match="fit needs folds"):
        sweep(Knowing, tape, fit=results_in)


def test_a_bot_that_carries_the_answers_is_not_told_that_it_held_up(tape):
    class Cheat(Knowing):
        unused = 0

        def on_tick(self, state):
            self.results = WINNERS
            return super().on_tick(state)

    swept = sweep(Cheat, tape, {"unused": [0]}, folds=2, jobs=1)
    assert swept.walk_forward["luck"]["t"] > 3
    assert swept.walk_forward["looks_like_luck"]
    assert "proves nothing" in swept.walk_forward["verdict"]
    [warning] = backtest(Cheat, tape).warnings
    assert warning.startswith(f"WINNERS names {DAYS} of the markets")
