"""The tape that an upload is tried on: ten simulated minutes of cases that often break bots."""

import random
from collections.abc import Iterator
from typing import Any

from arena.tape.block import MarketInfo, TapeSource
from arena.tape.memory import tape_of
from arena.tape.signals import Signal
from seasons.rules import DAY

FIRST_TS = 1_767_225_300  # five minutes before a midnight
SECONDS = range(601)
OUTAGE = range(190, 265)
NO_BID = range(50, 130)
NO_ASK = range(400, 490)
WIDE = range(330, 370)
LATE_OPENING, RESOLUTION = 100, 500
JUMPS = 0.2  # the share of price moves that are large

QUESTIONS = {
    "trial-late": "Does this market open late?",
    "trial-resolves": "Does this market resolve?",
    "trial-steady": "Does this market stay liquid?",
    "trial-thin": "Does this market lose its quotes?",
}
_OPENING_CENTS = {"trial-late": 35, "trial-resolves": 70, "trial-steady": 50, "trial-thin": 15}

SERIES = "trial-series"
# The seconds in which each of its exclusive events is open. The first pays and leaves.
EVENTS = {f"{SERIES}-1": range(20, 460), f"{SERIES}-2": range(440, 700)}
FORECASTS = {60: 0.7, 300: 0.3}  # by the event's age


def trial_tape(pace: int = 1, rolling: bool = True) -> TapeSource:
    """With each second stretched to `pace` seconds. It has every kind of market fact."""
    rows = [row for number, name in enumerate(QUESTIONS) for row in _rows(name, number, pace)]
    last_ts = FIRST_TS + SECONDS[-1] * pace
    end_ts = max(FIRST_TS + 10**7, last_ts + DAY)
    markets = {
        name: MarketInfo(question, ("Yes", "No"), end_ts, name, False, 0.01)
        for name, question in QUESTIONS.items()
    }
    signals = []
    for event, seconds in EVENTS.items() if rolling else ():
        rows += _event_rows(event, seconds, pace)
        facts = (("Yes", "No"), FIRST_TS + seconds.stop * pace, event, True, 0.01, SERIES, 0.05)
        for side in "ab":
            markets[f"{event}-{side}"] = MarketInfo(f"Does side {side} win and leave?", *facts)
        signals += [
            Signal(FIRST_TS + (seconds.start + age) * pace, "forecast", chance, f"{event}-a")
            for age, chance in FORECASTS.items()
        ]
    return tape_of(rows, last_ts=last_ts, markets=markets, simulated=True, signals=signals)


def _event_rows(event: str, seconds: range, pace: int) -> Iterator[dict[str, Any]]:
    """Two markets whose bids add up to a little under 1 and, for a while, to well over it."""
    draw, cents = random.Random(seconds.start).random, 50
    for second in range(seconds.start, min(seconds.stop + 1, SECONDS.stop), 2):
        cents = min(80, max(20, cents + int(draw() * 3) - 1))
        for side, price in (("a", cents), ("b", 100 - cents + 10 * (second in WIDE))):
            row = {"ts": FIRST_TS + second * pace, "market_id": f"{event}-{side}"}
            if second == seconds.stop:
                row["payout"] = side == "a"
            elif second not in OUTAGE:
                row |= {"bid": (price - 1) / 100, "ask": (price + 1) / 100}
                row |= {"bid_size": 400, "ask_size": 400}
            yield row


def _rows(name: str, seed: int, pace: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(seed).random  # the one method whose stream Python keeps for good
    cents, thin = _OPENING_CENTS[name], name == "trial-thin"
    trade: dict[str, float] = {}
    for second in SECONDS[LATE_OPENING if name == "trial-late" else 0 :: 5 if thin else 2]:
        row = {"ts": FIRST_TS + second * pace, "market_id": name}
        if name == "trial-resolves" and second >= RESOLUTION:
            yield row | {"payout": 1}
            return
        if second in OUTAGE:
            yield row | trade
            continue
        # Jumps cross the spread, so that even an order that follows the book gets filled.
        move = (int(draw() * 3) - 1) * (4 if draw() < JUMPS else 1)
        cents = min(80, max(5, cents + move))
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
