import numpy as np
import pytest

from arena.tape.hashes import tape_hash
from arena.tape.simulator import MAX_QUESTIONS, START, simulate
from arena.tape.slices import join
from seasons.rules import DAY, ONE
from tests.support.tapes import rows_of
from zorlek.lib.errors import InputError


def test_the_seed_decides_the_tape():
    assert tape_hash(simulate(1, 2, seed=5)) == tape_hash(simulate(1, 2, seed=5))
    assert tape_hash(simulate(1, 2, seed=5)) != tape_hash(simulate(1, 2, seed=6))


@pytest.mark.parametrize("seed", range(3))
def test_it_behaves_like_a_prediction_market(seed):
    tape = simulate(10, 4, seed)
    rows = join(list(tape.blocks()))
    has_bid, has_ask = rows.bid > 0, rows.ask < ONE
    assert (rows.ts[0], rows.ts[-1]) == (START, START + 10 * DAY - 1)
    assert np.median(rows.ask - rows.bid) <= 20_000
    assert (has_bid & has_ask & (rows.ask - rows.bid > 100_000)).any(), "a wide book"
    assert (has_bid != has_ask).any(), "one empty side"
    assert np.bincount(rows.ts[~has_bid & ~has_ask] - START).max() == 4, "an outage"
    [paid] = np.flatnonzero(rows.payout >= 0)
    assert list(tape.markets.values())[rows.market[paid]].end_ts == rows.ts[paid]
    assert (
        abs(rows.mark[:paid][rows.market[:paid] == rows.market[paid]][-1] - rows.mark[paid])
        < ONE / 2
    )

    staying = [rows.market == number for number in range(4) if number != rows.market[paid]]
    assert all(np.diff(rows.ts[own]).max() > 1500 for own in staying), "quiet spells"
    assert max(np.abs(np.diff(rows.mark[own][::10])).max() for own in staying) >= 20_000, "a jump"


def test_every_market_is_distinct_and_labelled():
    tape = simulate(1, MAX_QUESTIONS)
    assert tape.origin.simulated
    assert len({info.question for info in tape.markets.values()}) == MAX_QUESTIONS
    assert all(info.question.endswith("(simulated)") for info in tape.markets.values())


@pytest.mark.parametrize(
    ("days", "markets"), [(1 / DAY, 1), (2 / DAY, 2), (0.01, 1), (1, 1), (2.5, 2)]
)
def test_the_smallest_tapes_still_resolve(days, markets):
    tape = simulate(days, markets, start=12_345)
    assert [row.ts <= tape.last_ts for row in rows_of(tape) if row.payout is not None] == [True]


@pytest.mark.parametrize(
    "asked", [(0, 1), (float("nan"), 1), (4000, 1), (1, 0), (1, 999), (1, 1, -1)]
)
def test_impossible_requests_are_refused(asked):
    with pytest.raises(InputError):
        simulate(*asked)
