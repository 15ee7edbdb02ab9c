from collections import defaultdict

import numpy as np
import pytest

from arena.tape.block import SECRET_SEED, UNRESOLVED
from arena.tape.coverage import coverage
from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from arena.tape.simulated_series import simulate_rolling
from arena.tape.simulator import has_guessable_seed
from arena.tape.slices import join
from seasons.rules import DAY, ONE
from tests.support.command import zorlek


def forecasts_met(tape):
    """The forecast, the price at that second and the payout, for each market that paid."""
    rows, numbers = join(list(tape.blocks())), {name: n for n, name in enumerate(tape.markets)}
    paid = rows.payout != UNRESOLVED
    payouts = dict(zip(rows.market[paid].tolist(), rows.payout[paid] / ONE, strict=True))
    keys = zip(rows.ts.tolist(), rows.market.tolist(), strict=True)
    marks = dict(zip(keys, rows.mark / ONE, strict=True))
    met = [(s.value, s.ts, numbers[s.market_id]) for s in tape.signals]
    return np.array([(value, marks[ts, n], payouts[n]) for value, ts, n in met if n in payouts]).T


def test_the_default_tape_is_five_unbroken_weeks_of_exclusive_events():
    tape = open_tape("simulated")
    covered, rows = coverage(tape), join(list(tape.blocks()))
    assert (covered.seconds, covered.outages) == (35 * DAY, [])
    assert (covered.has_depth, covered.has_trades, tape.origin.simulated) == (True, True, True)
    assert len(np.unique(rows.market)) == len(tape.markets) > 1_000
    assert not ((rows.ts - tape.first_ts) % tape.step).any()
    infos, paid = list(tape.markets.values()), defaultdict(int)
    for row in np.flatnonzero(rows.payout != UNRESOLVED):
        paid[infos[rows.market[row]].event] += rows.payout[row]
    assert set(paid.values()) == {ONE}
    assert all(info.exclusive and info.series for info in infos)


@pytest.mark.parametrize(("edge", "low", "high"), [(True, 0.02, 0.06), (False, -0.015, 0.015)])
def test_prices_are_calibrated_and_only_an_edge_makes_the_forecast_pay(edge, low, high):
    forecast, price, payout = forecasts_met(simulate_rolling(200, 1, pace=20_000, edge=edge))
    for part in np.array_split(price.argsort(), 5):
        assert payout[part].mean() == pytest.approx(price[part].mean(), abs=0.025)
    assert low < (np.sign(forecast - price) * (payout - price)).mean() < high


def test_the_command_repeats_a_numbered_seed_and_keeps_a_secret_one(tmp_path):
    for seed in ("7", "secret"):
        zorlek(
            "tape", "simulate", "--rolling", "--days=1", "--seed", seed, "--out", tmp_path / seed
        )
    numbered, secret = open_tape(tmp_path / "7"), open_tape(tmp_path / "secret")
    assert tape_hash(numbered) == tape_hash(simulate_rolling(1, 7)) != tape_hash(secret)
    assert (has_guessable_seed(numbered), has_guessable_seed(secret)) == (True, False)
    assert (secret.origin.source, secret.signals.names) == (SECRET_SEED, ["forecast"])
