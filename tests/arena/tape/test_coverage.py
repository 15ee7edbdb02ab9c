from dataclasses import asdict
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from arena.tape.coverage import OUTAGE, Coverage, coverage
from arena.tape.memory import MemoryTape, tape_of

LAST = 400
ROWS = st.lists(st.tuples(st.integers(0, LAST), st.sampled_from("ab"), st.booleans()), min_size=1)


def outages_second_by_second(rows):
    quoted, any_quote = {}, []
    for second in range(LAST + 1):
        quoted |= {market: has_bid for ts, market, has_bid in rows if ts == second}
        any_quote.append(any(quoted.values()))
    spells = [
        list(spell) for lit, spell in groupby(range(LAST + 1), any_quote.__getitem__) if not lit
    ]
    return [[spell[0], spell[-1]] for spell in spells if len(spell) >= OUTAGE]


@given(ROWS, st.integers(0, LAST))
def test_outages_are_the_same_when_found_in_two_goes(rows, sealed_ts):
    cells = [{"ts": ts, "market_id": m, "bid": 0.4 if bid else None} for ts, m, bid in rows]
    tape = tape_of(cells, first_ts=0, last_ts=LAST)
    stored = asdict(coverage(MemoryTape(tape.block.between(0, sealed_ts), tape.markets)))
    assert coverage(tape, Coverage(**stored)).outages == outages_second_by_second(rows)


def test_the_time_after_the_last_payout_is_no_outage():
    rows = [{"ts": 0, "market_id": "a", "bid": 0.4}, {"ts": 9, "market_id": "a", "payout": 0.37}]
    assert coverage(tape_of(rows, last_ts=LAST)).outages == []
