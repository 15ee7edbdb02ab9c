"""The trading rules as plainly as they can be written: every step, every second, in fractions."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace

MILLION = 10**6
STEP = Fraction(1, 10_000)


def exact(number):
    return Fraction(str(number))


@dataclass(eq=False)
class Open:
    market_id: str
    side: str
    outcome: str
    limit: Fraction | None
    remaining: int
    key: str | None
    expires_at: int | None
    queue: float = math.inf

    @property
    def own_side(self):
        return "bid" if self.book_side == "ask" else "ask"

    def lead(self, price):
        own = self.limit if self.outcome == "yes" else 1 - self.limit
        return own - price if self.own_side == "bid" else price - own

    @property
    def book_side(self):
        return "ask" if (self.side == "buy") == (self.outcome == "yes") else "bid"


class Reference:
    def __init__(self, rules, markets, step=1, signals=()):
        self.rules, self.markets, self.step, self.signals = rules, markets, step, list(signals)
        self.left, self.signal_views = set(), {}
        self.tick = {name: exact(info.tick_size or 0.01) for name, info in markets.items()}
        self.latest_trade, self.queues = {}, {}
        self.cash = exact(rules.starting_cash)
        self.books, self.open = {}, []
        self.shares, self.taken = Counter(), Counter()
        self.cost = defaultdict(Fraction)
        self.fills, self.codes, self.closes, self.views = [], [], [], {}
        self.traded = self.trading_days = self.dark = self.trade_fills = 0

    def run(self, rows, script, interval, first_ts, last_ts):
        by_second = defaultdict(list)
        for row in rows:
            by_second[row["ts"]].append(row)
        delay = math.ceil(self.rules.order_delay_s / self.step) * self.step
        interval = math.ceil(interval / self.step) * self.step
        returned = {}
        for self.ts in range(first_ts, last_ts + 1):
            if self.ts % 3600 == 0:
                current = {k: n for k, n in self.taken.items() if self.books[k[0]].at[k[1]] == k[2]}
                self.taken = Counter(current)
            self.trades = {}
            for row in by_second[self.ts]:
                self.apply_row(row)
            for order in list(self.open):
                if size := self.fillable(order):
                    self.taken[self.level(order)] += size
                    self.fill_resting(order, size)
            if self.rules.maker_fill == "queue":
                self.fill_from_trades()
            for order in self.open:
                self.update_queue(order)
            for order in returned.get(self.ts - delay, []):
                if code := self.apply_order(order):
                    self.codes.append(code)
            quoted = any(price for book in self.books.values() for price in book.at.values())
            self.dark = 0 if quoted else self.dark + 1
            self.open = [o for o in self.open if o.expires_at != self.ts and self.dark < 60]
            for market_id in self.books:
                pairs = min(self.free(market_id, "yes"), self.free(market_id, "no"))
                self.redeem(market_id, pairs, pairs, pairs)
            if (self.ts - first_ts) % interval == 0 and quoted:
                self.views[self.ts] = self.view()
                self.queues[self.ts] = [order.queue for order in self.open]
                self.signal_views[self.ts] = self.signal_view()
                returned[self.ts] = script.get(self.ts, [])
                paid = (name for name, book in self.books.items() if book.payout is not None)
                self.left |= {name for name in paid if self.markets[name].series}
            if self.ts % 86_400 == 86_399 or self.ts == last_ts:
                self.closes.append(self.cash + self.worth())
                held = self.worth(net=self.rules.net_holdings)
                self.trading_days += max(self.traded, held) * 100 >= self.rules.starting_cash
                self.traded = 0
        return self

    def apply_row(self, row):
        market_id = row["market_id"]
        before = self.books.get(market_id)
        if before and before.payout is not None:
            return
        bid, ask = (
            exact(row[s]) if row.get(s) not in (None, 0, 1) else None for s in ("bid", "ask")
        )
        payout = row.get("payout")
        if payout is not None or (bid and ask and bid >= ask):
            bid = ask = None
        low, high = bid or Fraction(0), ask or Fraction(1)
        if payout is not None:
            mark = exact(payout)
            self.open = [order for order in self.open if order.market_id != market_id]
            yes, no = self.shares[market_id, "yes"], self.shares[market_id, "no"]
            self.redeem(market_id, yes, no, yes * mark + no * (1 - mark))
        elif not before or (bid and ask and ask - bid <= Fraction(1, 10)):
            mark = (low + high) / 2
        else:
            mark = min(max(before.mark, low), high)
        sizes = {side: row.get(f"{side}_size") for side in ("bid", "ask")}
        if self.rules.unknown_depth:
            sizes = {s: self.rules.unknown_depth if n is None else n for s, n in sizes.items()}
        at = {"bid": bid, "ask": ask}
        if "last" in row:
            pair = exact(row["last"]), row["size"]
            quoted = (bid or ask) and before and any(before.at.values())
            if quoted and pair != self.latest_trade.get(market_id):
                self.trades[market_id] = pair[0], math.floor(pair[1])
            self.latest_trade[market_id] = pair
        self.books[market_id] = SimpleNamespace(at=at, sizes=sizes, mark=mark, payout=payout)

    def redeem(self, market_id, yes, no, paid):
        self.shares[market_id, "yes"] -= yes
        self.shares[market_id, "no"] -= no
        self.cash += paid
        self.cost[market_id] -= paid

    def crossing_quote(self, order):
        price = self.books[order.market_id].at[order.book_side]
        if price is None:
            return None
        quote = price if order.outcome == "yes" else 1 - price
        if order.limit is None:
            return quote
        crosses = quote <= order.limit if order.side == "buy" else quote >= order.limit
        return quote if crosses else None

    def level(self, order):
        return (order.market_id, order.book_side, self.books[order.market_id].at[order.book_side])

    def fillable(self, order):
        if self.crossing_quote(order) is None:
            return 0
        shown = self.books[order.market_id].sizes[order.book_side]
        if shown is None:
            return order.remaining
        return max(0, min(order.remaining, math.floor(shown) - self.taken[self.level(order)]))

    def fee(self, price, size, rate):
        basis = price * (1 - price) if self.rules.fee_basis == "variance" else price
        return Fraction(math.ceil(basis * size * exact(rate) * MILLION), MILLION)

    def reservation(self, order, size):
        return order.limit * size + self.fee(order.limit, size, self.rules.maker_fee)

    def free_cash(self):
        return self.cash - sum(
            self.reservation(o, o.remaining) for o in self.open if o.side == "buy"
        )

    def free(self, market_id, outcome):
        same = [o for o in self.open if (o.market_id, o.outcome) == (market_id, outcome)]
        return self.shares[market_id, outcome] - sum(o.remaining for o in same if o.side == "sell")

    def worth(self, net=False):
        total = 0
        for name, book in self.books.items():
            yes, no = self.shares[name, "yes"], self.shares[name, "no"]
            pairs = min(yes, no) if net else 0
            total += (yes - pairs) * book.mark + (no - pairs) * (1 - book.mark)
        return total

    def fill(self, order, size, price, fee, role):
        signed = size if order.side == "buy" else -size
        self.shares[order.market_id, order.outcome] += signed
        self.cash -= signed * price + fee
        self.cost[order.market_id] += signed * price + fee
        self.traded += size * price
        terms = (order.side, order.outcome, size, price * MILLION, fee * MILLION, role, order.key)
        self.fills.append((self.ts, order.market_id, *terms))

    def fill_resting(self, order, size):
        order.remaining -= size
        fee = self.fee(order.limit, size, self.rules.maker_fee)
        if order.side == "buy":
            fee = min(fee, self.free_cash() - order.limit * size)
        self.fill(order, size, order.limit, fee, "maker")
        self.open = [order for order in self.open if order.remaining]

    def fill_from_trades(self):
        leads = {
            order: order.lead(self.trades[order.market_id][0])
            for order in self.open
            if order.market_id in self.trades and self.crossing_quote(order) is None
        }
        taken = Counter()
        for order in sorted((o for o in leads if leads[o] >= 0), key=lambda o: -leads[o]):
            _, traded = self.trades[order.market_id]
            if leads[order] >= self.tick[order.market_id]:
                order.queue = 0
            size = min(order.remaining, traded - order.queue - taken[order.market_id])
            if size > 0:
                taken[order.market_id] += size
                self.trade_fills += 1
                self.fill_resting(order, size)
            order.queue = max(0, order.queue - traded)

    def update_queue(self, order):
        book = self.books[order.market_id]
        best, shown = book.at[order.own_side], book.sizes[order.own_side]
        if self.rules.maker_fill == "queue" and best is not None:
            if order.lead(best) >= self.tick[order.market_id]:
                order.queue = 0
            elif order.lead(best) >= 0 and shown is not None:
                order.queue = min(order.queue, math.floor(shown))

    def held_or_bid(self, market_id, outcome):
        buys = (
            o for o in self.open if (o.market_id, o.outcome, o.side) == (market_id, outcome, "buy")
        )
        return self.shares[market_id, outcome] + sum(order.remaining for order in buys)

    def cancel(self, market_id, key):
        self.open = [
            o for o in self.open if not (market_id in (None, o.market_id) and key in (None, o.key))
        ]

    def apply_order(self, given):
        if given.kind == "cancel":
            return self.cancel(given.market_id, given.key)
        if given.key is not None:
            self.cancel(given.market_id, given.key)
        if given.market_id not in self.books:
            return "unknown_market"
        if self.books[given.market_id].payout is not None:
            return "market_closed"
        buying = given.side == "buy"
        size, limit = math.floor(round(given.size, 6)), given.limit
        if limit is not None:
            limit = (math.floor if buying else math.ceil)(round(limit * 10_000, 6)) * STEP
        bad_ttl = given.ttl is not None and (given.ttl < 0 or given.ttl % 1)
        if not 1 <= size <= 10**9 or not (limit is None or 0 < limit < 1) or bad_ttl:
            return "invalid_order"
        expires_at = None if given.ttl is None else self.ts + given.ttl
        order = Open(given.market_id, given.side, given.outcome, limit, size, given.key, expires_at)
        return self.place(order, given.post_only, rests=limit is not None and given.ttl != 0)

    def place(self, order, post_only, rests):
        buying, quote = order.side == "buy", self.crossing_quote(order)
        if post_only and quote is not None:
            return "would_cross"
        if not buying and order.remaining > self.free(order.market_id, order.outcome):
            return "insufficient_shares"
        wanted = self.held_or_bid(order.market_id, order.outcome) + order.remaining
        if buying and 0 < self.rules.max_position < wanted:
            return "position_limit"
        size = self.fillable(order)
        left = order.remaining - size if rests else 0
        if not size and not rests:
            return "no_liquidity"
        if left and len(self.open) >= 100:
            return "too_many_orders"
        price = 0
        if size and buying:
            price = min(quote + exact(self.rules.spread_buffer), order.limit or 1, 1 - STEP)
        elif size:
            price = max(quote - exact(self.rules.spread_buffer), order.limit or 0, STEP)
        rate = self.markets[order.market_id].fee_rate
        if rate is None or self.rules.fee_basis != "variance":
            rate = self.rules.taker_fee
        fee = self.fee(price, size, rate)
        held = self.reservation(order, left) if left else 0
        if buying and price * size + fee + held > self.free_cash():
            return "insufficient_cash"
        if size:
            self.taken[self.level(order)] += size
            self.fill(order, size, price, fee, "taker")
        if left:
            order.remaining = left
            self.open.append(order)
            self.update_queue(order)
        return None

    def signal_view(self):
        """Every value that the bot may have, by name, market and event."""
        shown = self.books.keys() - self.left
        events = {self.markets[name].event for name in shown}
        return {
            (name, market_id, event): value
            for ts, name, value, market_id, event in self.signals
            if ts <= self.ts and market_id in (None, *shown) and event in (None, *events)
        }

    def view(self):
        """What the bot should be shown, as `view_of` gives it."""
        books = sorted(each for each in self.books.items() if each[0] not in self.left)
        return {
            "ticks": [
                (name, float(b.mark), float(b.at["bid"] or 0), float(b.at["ask"] or 1), b.payout)
                for name, b in books
            ],
            "cash": tuple(map(float, (self.cash, self.free_cash(), self.cash + self.worth()))),
            "positions": [
                (
                    *(self.shares[name, outcome] for outcome in ("yes", "no")),
                    *(self.free(name, outcome) for outcome in ("yes", "no")),
                    float(self.cost[name]),
                )
                for name, _ in books
            ],
            "open": [
                (o.market_id, o.side, o.outcome, float(o.limit), o.remaining, o.key, o.expires_at)
                for o in self.open
            ],
        }


def view_of(state):
    return {
        "ticks": [(t.market_id, t.mid, t.bid, t.ask, t.payout) for t in state.ticks.values()],
        "cash": (state.cash, state.free_cash, state.equity),
        "positions": [tuple(state.position(name)) for name in state.ticks],
        "open": [order[:-1] for order in state.open_orders],
    }
