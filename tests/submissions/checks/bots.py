"""Small packages for the checks to judge."""

import io
import zipfile

import pytest

from submissions.checks.inspection import Rejected, inspect
from submissions.checks.zips import zip_files

BOT = "class Bot:\n    def on_tick(self, state):\n        return []\n"


def raw_zip(*members, method=zipfile.ZIP_DEFLATED):
    """Each member is a name or a `ZipInfo`, and its contents, written exactly as given."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, contents in members:
            archive.writestr(name, contents)
    return buffer.getvalue()


def accepted(package):
    return inspect(zip_files(package) if isinstance(package, dict) else package)


def refused(package):
    with pytest.raises(Rejected) as caught:
        accepted(package)
    return caught.value


ORIGINAL = """
from collections import deque

from zorlek.sdk import Order


class Breakout:
    tick_interval = 5

    def __init__(self):
        self.windows = {}
        self.cooldown = {}

    def bands(self, window):
        middle = sum(window) / len(window)
        spread = (sum((price - middle) ** 2 for price in window) / len(window)) ** 0.5
        return middle - 1.2 * spread, middle + 1.2 * spread

    def size(self, state, price):
        budget = min(state.free_cash * 0.1, state.equity * 0.001)
        return max(1, int(budget / max(price, 0.01)))

    def on_tick(self, state):
        orders = []
        for name in sorted(state.ticks):
            tick = state.ticks[name]
            window = self.windows.setdefault(name, deque(maxlen=6))
            window.append(tick.mid)
            if len(window) < 3 or self.cooldown.get(name, 0) > state.ts:
                continue
            low, high = self.bands(window)
            if tick.mid > high:
                orders.append(Order.buy(name, self.size(state, tick.ask)))
            elif tick.mid < low:
                orders.append(Order.buy(name, self.size(state, 1 - tick.bid), outcome="no"))
            self.cooldown[name] = state.ts + 4
        return orders
"""

# The same bot renamed, retuned, annotated, commented and with its methods in another order.
DISGUISED = '''
"""My very own idea."""
import collections
from collections import deque as Ring
from zorlek.sdk import Order as O, State

class Falcon:
    def on_tick(me, s: State) -> list[O]:
        """Decide."""
        out: list[O] = []
        for m in sorted(s.ticks):
            t = s.ticks[m]
            w = me.seen.setdefault(m, Ring(maxlen=9))
            w.append(t.mid)  # remember
            print("<script>alert(1)</script>", m)
            if len(w) < 4 or me.rest.get(m, -1) > s.ts:
                continue
            a, b = me.channel(w)
            if t.mid > b:
                out.append(O.buy(m, me.lot(s, t.ask)))
            elif t.mid < a:
                out.append(O.buy(m, me.lot(s, 1 - t.bid), outcome="no"))
            me.rest[m] = s.ts + 30
        return out

    def lot(me, s, p):
        cash = min(s.free_cash * 0.2, s.equity * 0.05)
        return max(5, int(cash / max(p, 0.02)))

    def channel(me, w):
        c = sum(w) / len(w)
        d = (sum((x - c) ** 2 for x in w) / len(w)) ** 0.5
        return c - 2 * d, c + 2 * d

    def __init__(me):
        me.rest = {}
        me.seen = {}

    tick_interval = 7
'''

UNRELATED = """
from zorlek.sdk import Order


class Drip:
    tick_interval = 5

    def on_tick(self, state):
        cheapest = min(state.ticks.values(), key=lambda tick: (tick.ask, tick.market_id))
        spent = sum(state.position(market).cost for market in state.ticks)
        if spent > state.rules.starting_cash / 2 or state.rng.random() < 0.5:
            return [Order.cancel()]
        return [Order.buy(cheapest.market_id, 3, limit=round(cheapest.bid + 0.001, 3), ttl=20)]
"""
