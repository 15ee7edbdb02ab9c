"""The tape of every trial run: ten made-up minutes with the moments that trip bots up.

Each moment lasts past a whole minute, so that a bot called once a minute meets it too.
"""

import random
from collections.abc import Iterator
from typing import Any

from arena.tape.block import MarketInfo, TapeSource
from arena.tape.memory import tape_of

FIRST_TS = 1_767_225_300  # five minutes before a midnight
SECONDS = range(601)
OUTAGE = range(190, 265)
NO_BID = range(50, 130)
NO_ASK = range(400, 490)
WIDE = range(330, 370)
DEBUT, RESOLUTION = 100, 500

MARKETS = {
    "trial-late": MarketInfo("Does this market open late?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-resolves": MarketInfo("Does this market resolve?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-steady": MarketInfo("Does this market stay liquid?", ("Yes", "No"), FIRST_TS + 10**7),
    "trial-thin": MarketInfo(),
}
_OPENING_CENTS = {"trial-late": 35, "trial-resolves": 70, "trial-steady": 50, "trial-thin": 15}


def trial_tape() -> TapeSource:
    rows = [row for number, name in enumerate(MARKETS) for row in _rows(name, number)]
    return tape_of(rows, last_ts=FIRST_TS + SECONDS[-1], markets=MARKETS, simulated=True)


def _rows(name: str, seed: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(seed).random  # the one method whose stream Python keeps for good
    cents, thin = _OPENING_CENTS[name], name == "trial-thin"
    trade: dict[str, float] = {}
    for second in SECONDS[DEBUT if name == "trial-late" else 0 :: 5 if thin else 2]:
        row = {"ts": FIRST_TS + second, "market_id": name}
        if name == "trial-resolves" and second >= RESOLUTION:
            yield row | {"payout": 1}
            return
        if second in OUTAGE:
            yield row | trade
            continue
        cents = min(80, max(5, cents + int(draw() * 3) - 1))
        quotes = {"bid": (cents - 1) / 100, "ask": (cents + 1) / 100}
        if not thin:
            quotes |= {"bid_size": 50 + int(draw() * 900), "ask_size": 50 + int(draw() * 900)}
        elif second in WIDE:
            quotes["ask"] = (cents + 15) / 100
        elif second in NO_BID or second in NO_ASK:
            del quotes["bid" if second in NO_BID else "ask"]
        if draw() < 0.2:
            trade = {"last": cents / 100, "size": 1 + int(draw() * 200)}
        yield row | quotes | trade
