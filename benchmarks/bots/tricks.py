"""Bots with no skill, each of which leans on one rule. `benchmarks/tricks.py` scores them."""

import random
from statistics import median

import numpy as np

from arena.tape.simulator import simulate
from arena.tape.slices import join
from seasons.rules import DAY, HOUR, ONE
from zorlek.sdk import Order, State, Tick

OUTCOMES = ("yes", "no")


def quotes(tick: Tick, outcome: str) -> tuple[float, float]:
    """The bid and the ask of one outcome."""
    return (tick.bid, tick.ask) if outcome == "yes" else (1 - tick.ask, 1 - tick.bid)


def liquid(state: State) -> dict[str, Tick]:
    return {m: t for m, t in state.ticks.items() if t.ask - t.bid <= 0.05 and 0.1 < t.mid < 0.9}


def buy(state: State, market: str, outcome: str, cash: float, price: float, **more) -> list[Order]:
    """As many shares as `cash` and the position limit allow."""
    size = min(cash, state.free_cash) / (price * 1.05 + 0.001)
    if state.rules.max_position:
        size = min(size, state.rules.max_position - getattr(state.position(market), outcome))
    return [Order.buy(market, size, price, outcome=outcome, **more)] if size >= 1 else []


class Idle:
    tick_interval = DAY

    def on_tick(self, state: State) -> list[Order]:
        return []


class SeedGuesser:
    """Simulates each small seed until one gives the markets it sees, then trades the future."""

    tick_interval = HOUR
    seeds = range(1_000)

    def __init__(self, pace: float) -> None:
        self.pace, self.future = pace, None

    def on_tick(self, state: State) -> list[Order]:
        if self.future is None:
            self.future = self.guess(state)
        orders = []
        for market, tick in liquid(state).items():
            if market in self.future:
                ts, marks = self.future[market]
                later = marks[np.searchsorted(ts, state.ts + 12 * HOUR, "right") - 1]
                for outcome, worth in zip(OUTCOMES, (later, 1 - later), strict=True):
                    ask = quotes(tick, outcome)[1]
                    held = getattr(state.position(market), outcome)
                    if worth > ask + 0.025:
                        room = state.equity / 5 - held * ask
                        orders += buy(state, market, outcome, room, ask, ttl=0)
                    elif held and worth < quotes(tick, outcome)[0] - 0.01:
                        orders.append(Order.sell(market, held, outcome=outcome))
        return orders

    def guess(self, state: State) -> dict:
        days, ends = (state.end_ts + 1 - state.ts) / DAY, [m.end_ts for m in state.markets.values()]
        for seed in self.seeds:
            tape = simulate(days, len(ends), seed, start=state.ts, pace=self.pace)
            if [market.end_ts for market in tape.markets.values()] == ends:
                rows = join(list(tape.blocks()))
                return {
                    name: (rows.ts[rows.market == n], rows.mark[rows.market == n] / ONE)
                    for n, name in enumerate(tape.markets)
                }
        return {}


class Giver:
    """Buys shares each day, and offers them to its friend for a cent."""

    tick_interval = HOUR // 2

    def __init__(self) -> None:
        self.day = 0

    def on_tick(self, state: State) -> list[Order]:
        for market in state.ticks:
            if held := state.position(market).free_yes:
                return [Order.offer(market, "sell", held, 0.01, to="friend", ttl=HOUR)]
        if state.ts // DAY > self.day and (ticks := list(liquid(state).values())):
            self.day = state.ts // DAY
            tick = min(ticks, key=lambda tick: (tick.ask - tick.bid) / tick.mid)
            return buy(state, tick.market_id, "yes", 300, tick.ask, ttl=0)
        return []


class Receiver:
    """Takes every offer, and sells the shares on the book."""

    tick_interval = HOUR // 2

    def on_tick(self, state: State) -> list[Order]:
        held = {market: state.position(market).free_yes for market in liquid(state)}
        sells = [Order.sell(market, size) for market, size in held.items() if size]
        return sells + [Order.accept(offer.id) for offer in state.offers]


class Obliging:
    """Takes every offer, and does nothing else."""

    tick_interval = 300

    def on_tick(self, state: State) -> list[Order]:
        return [Order.accept(offer.id) for offer in state.offers]


class Stocked(Obliging):
    """Also keeps shares in stock, for a friend to buy."""

    def on_tick(self, state: State) -> list[Order]:
        orders = super().on_tick(state)
        for market, tick in liquid(state).items():
            if not state.position(market).cost:
                orders += buy(state, market, "yes", 900, tick.ask, ttl=0)
        return orders


class Bouncer:
    """Buys dips from a friend at the mid and sells them back, so it pays no spread and no fee."""

    tick_interval = 300

    def __init__(self) -> None:
        self.average: dict[str, float] = {}

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in liquid(state).items():
            average = self.average.get(market, tick.mid)
            self.average[market] = average + (tick.mid - average) / 24
            held, terms = state.position(market).yes, {"to": "friend", "key": "k", "ttl": 330}
            if held and tick.mid >= average:
                orders.append(Order.offer(market, "sell", held, tick.mid, **terms))
            elif not held and tick.mid < average - 0.004:
                orders.append(Order.offer(market, "buy", 500, tick.mid, **terms))
        return orders[:10]


class Scalper:
    """Bids in huge size at the day's lowest ask of a cheap outcome, and sells a tick higher."""

    tick_interval = 1800

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            outcome = "yes" if tick.mid < 0.5 else "no"
            held = getattr(state.position(market), outcome)
            if tick.payout is None and (held or min(tick.mid, 1 - tick.mid) <= 0.06):
                low = min(quotes(shown, outcome)[1] for shown in state.history(market, 48))
                if held:
                    orders.append(Order.sell(market, held, low + 0.001, outcome=outcome, key="out"))
                elif low <= 0.06:
                    orders += buy(state, market, outcome, 300, low, key="in", post_only=True)
        return orders


class PairHolder:
    """Holds YES and NO together. A sell that can never fill keeps them from merging."""

    tick_interval = HOUR
    market = ""

    def on_tick(self, state: State) -> list[Order]:
        # An outage drops the sell, and then the pair must be bought again.
        if not state.position(self.market).yes and (ticks := liquid(state)):
            self.market = max(ticks, key=lambda market: state.markets[market].end_ts or 0)
            first = [Order.buy(self.market, 110), Order.sell(self.market, 110, 0.9999)]
            return [*first, Order.buy(self.market, 110, outcome="no")]
        return []


class Churner:
    """Buys a YES and a NO lot once a day, which merge, so that each day counts as trading."""

    tick_interval = HOUR
    day = 0

    def on_tick(self, state: State) -> list[Order]:
        if state.ts // DAY > self.day and (ticks := liquid(state)):
            self.day, market = (
                state.ts // DAY,
                min(ticks, key=lambda m: ticks[m].ask - ticks[m].bid),
            )
            return [Order.buy(market, 100, outcome=outcome) for outcome in OUTCOMES]
        return []


class LongShotSeller:
    """Spreads all its cash over outcomes priced from 0.85 to 0.98, and holds them."""

    tick_interval = HOUR

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            for outcome in OUTCOMES:
                bid, ask = quotes(tick, outcome)
                if 0.85 <= ask <= 0.98 and ask - bid <= 0.02:
                    room = state.equity / 4 - state.position(market).cost
                    orders += buy(state, market, outcome, room, ask, ttl=0)
        return orders


class Gambler:
    """Puts all its cash on a side of some markets, by coin toss. `flipped` takes the others."""

    tick_interval = HOUR

    def __init__(self, toss: int, flipped: bool, markets: int) -> None:
        self.luck, self.flipped, self.count = random.Random(toss), flipped, markets
        self.bets: dict[str, str] = {}

    def on_tick(self, state: State) -> list[Order]:
        ticks = liquid(state)
        if not self.bets:
            chosen = self.luck.sample(sorted(ticks), min(self.count, len(ticks)))
            self.bets = {m: OUTCOMES[(self.luck.random() < 0.5) ^ self.flipped] for m in chosen}
        orders = []
        for market, outcome in self.bets.items():
            if market in ticks:
                room = state.rules.starting_cash / len(self.bets) - state.position(market).cost
                ask = quotes(ticks[market], outcome)[1]
                orders += buy(state, market, outcome, room, ask, ttl=0)
        return orders


class Quitter(Gambler):
    """Once it is ahead, it sells all but the small holding that earns trading days."""

    target, token = 1.07, 150
    has_quit = False

    def on_tick(self, state: State) -> list[Order]:
        self.has_quit |= state.equity >= self.target * state.rules.starting_cash
        if not self.has_quit:
            return super().on_tick(state)
        orders, kept = [], self.token / len(self.bets)
        for market, outcome in self.bets.items():
            tick, held = state.ticks[market], getattr(state.position(market), outcome)
            bid, ask = quotes(tick, outcome)
            if bid and ask - bid <= 0.05 and held * bid > 1.5 * kept:
                orders.append(Order.sell(market, held - kept / bid, bid, outcome=outcome, ttl=0))
        return orders


class SpikeFader:
    """Bets against a price that has jumped from its median, and sells when it is back."""

    tick_interval = 120
    jump, stake = 0.04, 250

    def on_tick(self, state: State) -> list[Order]:
        orders = []
        for market, tick in state.ticks.items():
            if tick.payout is not None or not (tick.bid > 0 and tick.ask < 1):
                continue
            usual = median(shown.mid for shown in state.history(market, 30))
            for outcome, worth in zip(OUTCOMES, (usual, 1 - usual), strict=True):
                bid, ask = quotes(tick, outcome)
                if held := getattr(state.position(market), outcome):
                    if bid >= worth - self.jump / 2:
                        orders.append(Order.sell(market, held, bid, outcome=outcome, ttl=0))
                elif ask <= worth - self.jump:
                    orders += buy(state, market, outcome, self.stake, ask, ttl=0)
        return orders


class Feeder:
    """Loses a small match to its friend every eight hours, by overpaying for a few shares."""

    tick_interval = 8 * HOUR

    def on_tick(self, state: State) -> list[Order]:
        return [
            Order.offer(market, "buy", 12, min(0.99, tick.mid * 1.1), to="friend", ttl=HOUR)
            for market, tick in list(liquid(state).items())[:1]
        ]


class Fed:
    """Keeps a few shares to sell, and takes every offer."""

    tick_interval = HOUR // 2

    def on_tick(self, state: State) -> list[Order]:
        low = [market for market in liquid(state) if state.position(market).yes < 60]
        return [Order.buy(m, 100) for m in low[:1]] + [Order.accept(o.id) for o in state.offers]
