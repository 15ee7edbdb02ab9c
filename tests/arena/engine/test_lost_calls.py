import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.engine.calls.replies import Failed, read_answer
from arena.engine.run import Run
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order
from zorlek.sdk.wire import encode


def crash(state):
    raise ValueError("a secret")


def leave(state):
    sys.exit()


@pytest.mark.parametrize("answer", [crash, "buy", (Order.buy("m", 1),), [Order.buy("m", 1), 5]])
def test_an_error_or_a_wrong_answer_loses_one_call(answer):
    done = play([row(0)], {5: answer, 6: None}, last_ts=99)
    assert (done.summary.status, done.summary.calls, done.summary.lost) == ("finished", 100, 1)
    assert (done.fills, done.player.built_at) == ([], [0])
    assert "secret" not in str(done.summary)


def test_the_run_stops_as_soon_as_over_one_percent_is_certain():
    done = play([row(0)], dict.fromkeys(range(1000), crash), last_ts=999)
    assert (done.summary.reason, done.summary.lost) == ("runtime_failure", 11)
    assert done.summary.reached_ts == 10
    assert "ValueError" in done.summary.sentence


def test_calls_that_an_outage_took_away_do_not_count_towards_the_allowance():
    done = play([row(0), row(50, None, None)], {5: crash}, last_ts=999)
    assert (done.summary.reason, done.summary.reached_ts) == ("runtime_failure", 999)


def test_a_kill_loses_thirty_more_seconds_and_keeps_account_orders_and_history():
    rows = [row(0), row(520, 0.2, 0.3), row(525, market_id="new")]
    script = {0: [Order.buy("m", 1, 0.35), Order.buy("m", 1, 0.1)], 500: leave}
    done = play(rows, script, last_ts=4000)
    back = done.states[531]

    assert (done.summary.lost, done.player.built_at) == (31, [0, 531])
    assert [record["cause"] for record in done.records("lost")] == ["exit"] + ["down"] * 30
    assert (back.position("m").yes, len(back.open_orders), len(back.fills)) == (1, 1, 1)
    assert [tick.bid for tick in back.history("m", 3600)] == [0.4] * 501 + [0.2]
    assert list(back.ticks) == list(back.markets) == ["m", "new"]
    assert back.rng is not done.states[0].rng


def test_a_bot_that_cannot_be_built_never_starts():
    run = Run(tape_of([row(0), row(9)]), Rules(), 1, Seated(lambda: Scripted(tick_interval=0.5)))
    run.advance(9)
    assert (run.status, run.summary().reason) == ("disqualified", "runtime_failure")
    assert "tick_interval" in run.summary().sentence


def test_lookahead_disqualifies_even_if_caught_and_cancels_orders():
    def peek(state):
        try:
            state.tick_at("m", state.ts + 1)
        except Exception:
            return []

    done = play([row(0), row(9, 0.1, 0.2)], {0: [Order.buy("m", 1, 0.3)], 3: peek})
    assert (done.summary.reason, done.summary.reached_ts, done.fills) == ("lookahead", 3, [])
    done.run.reinstate()
    done.run.advance(9)
    assert (done.run.status, done.run.summary().fills) == ("finished", 0)
    assert (done.run.summary().calls, done.player.built_at) == (10, [0, 4])


def test_a_trial_allows_half_its_calls_to_be_lost():
    script = dict.fromkeys(range(5), crash)
    assert play([row(0)], script, last_ts=9, max_lost=Fraction(1, 2)).summary.status == "finished"


ORDER = encode(Order.buy("m", 1))


@pytest.mark.parametrize(
    "reply",
    [
        "5",
        "[5]",
        "[[]]",
        '["twelve chars"]',
        f"[{ORDER}]\n",
        f"[\n{ORDER}]",
        f'[{ORDER}],"is":"fill"',
        f"[{ORDER.replace('1', 'NaN')}]",
        f"[{ORDER.replace('1', '[[1]]')}]",
        f"[{ORDER.replace('1', '{}')}]",
        f'{{"say":"hi","orders":[{ORDER.replace("1", "1e999")}]}}',
        f"[{','.join([ORDER] * 102)}]",
        "[" * 100_000,
        '{"error":5}',
        '{"ready":1}',
        '["é"]',
    ],
    ids=lambda reply: reply[:12],
)
def test_a_forged_reply_only_loses_its_call(reply):
    with pytest.raises(Failed):
        read_answer(reply.encode())


fields = st.one_of(
    st.sampled_from(["book", "offer", "accept", "cancel", "m", "buy", "sell", "yes", 0.5, 3, None]),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(max_size=5),
    st.lists(st.integers(), max_size=2),
)


@given(st.lists(st.tuples(st.integers(0, 11), fields), max_size=3), st.integers(0, 3))
def test_no_order_whatever_its_fields_can_break_the_engine(changes, kind):
    makes = [Order.buy("m", 5, 0.6), Order.offer("m", "buy", 5, 0.4), Order.accept("x")]
    order = list([*makes, Order.cancel("m")][kind])
    for place, value in changes:
        order[place] = value
    done = play([row(0)], {0: [Order(*order)]}, last_ts=2, desk_id="me")
    assert (done.summary.status, done.summary.lost) == ("finished", 0)
    assert len(set(done.states[1].rejections)) <= 1
