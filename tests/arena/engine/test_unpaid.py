import pytest

from arena.engine.run import Run
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from seasons.rules import ONE, Rules
from tests.arena.engine.playing import row
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order


@pytest.mark.parametrize(
    ("end_ts", "payout", "unpaid"), [(5, None, 55), (5, 1, 0), (11, None, 0), (None, None, 0)]
)
def test_shares_are_unpaid_only_in_a_market_that_ended_with_no_payout(end_ts, payout, unpaid):
    tape = tape_of([row(0), row(10, payout=payout)], markets={"m": MarketInfo(end_ts=end_ts)})
    bot = Scripted({0: [Order.buy("m", 100, outcome="no")]})
    run = Run(tape, Rules(), 7, Seated(lambda: bot))
    run.advance(10)
    assert run.summary().unpaid == unpaid * ONE
