import pickle
import subprocess
import sys

import pytest

from arena.engine.run import Run
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.sdk import Market, Order, Position, Tick


def test_a_tick_has_plain_values_for_what_is_missing():
    state = play([row(0, None, 0.2), row(0, market_id="a", last=0.41, size=3, bid_size=7)]).states[
        0
    ]
    assert list(state.ticks.values()) == [
        Tick(0, "a", 0.45, 0.4, 0.5, 0.41, 3.0, 7.0, 500.0, None),
        Tick(0, "m", 0.1, 0.0, 0.2, 0.1, 0.0, 0.0, 500.0, None),
    ]
    assert state.position("anything") == Position(0, 0, 0, 0, 0.0)
    assert (state.rules.taker_fee, state.rules["starting_cash"]) == (0.02, 10_000)


def test_a_market_is_not_revealed_before_its_first_row():
    states = play([row(0), row(5, market_id="a")]).states
    assert (list(states[4].markets), list(states[5].markets)) == (["m"], ["a", "m"])
    assert list(states[5].ticks) == ["a", "m"]


def test_a_market_is_immutable_and_compares_by_all_its_facts():
    info = MarketInfo("Rain?", ("Yes", "No"), 9, "weather", True, 0.001)
    bot = Scripted()
    tape = tape_of([row(0)], markets={"m": info})
    Run(tape, Rules(), 0, Seated(lambda: bot)).advance(0)
    market = pickle.loads(pickle.dumps(bot.states[0].markets["m"]))
    assert market == Market("Rain?", ("Yes", "No"), 9, "weather", True, 0.001)
    assert market != Market("Rain?", ("Yes", "No"), 9)
    with pytest.raises(AttributeError):
        market.event = "sport"


def test_a_payout_may_be_any_price():
    rows = [row(0), row(0, market_id="other"), row(3, payout=0.37)]
    played = play(rows, {0: [Order.buy("m", 100)]}, rules={"taker_fee": 0, "spread_buffer": 0})
    assert played.states[3].ticks["m"].payout == 0.37
    assert played.states[3].cash == 10_000 - 50 + 37


def test_history_is_what_the_last_calls_showed():
    rows = [row(0, market_id="still"), *(row(ts, 0.1 + ts % 97 / 1000) for ts in range(9001))]
    states = play(rows, interval=2).states
    last = states[9000]
    assert last.history("m", 5000) == [states[ts].ticks["m"] for ts in range(1802, 9001, 2)]
    assert {tick.ts for tick in last.history("still", 3600)} == {0}
    assert (last.history("m", 0), last.history("none", 5)) == ([], [])
    assert (last.tick_at("m", 8999).ts, last.tick_at("m", 1802).ts) == (8998, 1802)
    assert last.tick_at("m", 1801) is None


def test_a_kept_state_stays_as_it_was():
    def spoil(state):
        state.ticks.clear()
        return [Order.buy("m", 1), Order.buy("m", 1, 0.1)]

    states = play([row(0), row(2, 0.6, 0.7)], {1: spoil}, last_ts=900).states
    assert (states[0].cash, states[0].open_orders, states[0].ticks["m"].bid) == (10_000, [], 0.4)
    assert [len(states[ts].fills) for ts in (1, 2, 3)] == [0, 1, 0]
    assert (len(states[2].history("m", 50)), list(states[2].ticks)) == (3, ["m"])


def test_what_a_bot_is_given_hashes_the_same_in_every_process():
    program = (
        "from tests.arena.engine.playing import *; from zorlek.sdk import Order\n"
        "s = play([row(0)], {0: [Order.buy('m', 1), Order.buy('m', 1, .1), Order.buy('m', 0)]},"
        " last_ts=1).states[1]\n"
        "print(hash((s, s.rng, s.rules, s.position('m'), *s.ticks.values(), *s.markets.values(),"
        " *s.fills, *s.open_orders, *s.rejections)))"
    )
    command, fixed = [sys.executable, "-c", program], {"PYTHONHASHSEED": "0"}
    assert subprocess.check_output(command, env=fixed) == subprocess.check_output(
        command, env=fixed
    )


def test_the_sdk_imports_only_the_standard_library():
    names = "(name.split('.')[0] for name, m in sys.modules.items() if hasattr(m, '__file__'))"
    program = f"import sys, zorlek.sdk.session; print(*{names})"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", program], text=True).split()
    assert set(loaded) - set(sys.stdlib_module_names) == {"zorlek"}
