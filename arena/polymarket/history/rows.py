"""One market's past prices and payout as a tape's rows."""

import numpy as np

from arena.polymarket.history.payouts import Payout
from arena.polymarket.history.prices import WIDTHS, Points
from arena.tape import raw

# A price with no successor is withdrawn after an hour, or after two buckets if that is longer.
STALE_SECONDS = 3_600
STALE_BUCKETS = 2
# How long before a tape's start its opening price can have been stamped.
LOOK_BACK = (STALE_BUCKETS + 1) * WIDTHS[-1]


def market_rows(
    points: Points, closed_ts: int | None, payout: Payout | None, span: range, spread: float
) -> raw.Raw:
    """The rows of the seconds in `span`, in time order. There may be none."""
    ts, price = points["ts"], points["price"]
    stale_at = ts + np.maximum(STALE_SECONDS, STALE_BUCKETS * points["width"])
    stale_at = stale_at[stale_at < np.append(ts[1:], span.stop)[: len(ts)]]
    ts, price = np.append(ts, stale_at), np.append(price, np.full(len(stale_at), np.nan))

    # Nothing trades once the market has closed, though the payout may come later.
    ends = [at for at in (closed_ts, payout and payout.ts) if at]
    if ends:
        trading = ts < min(ends)
        ts, price = np.append(ts[trading], min(ends)), np.append(price[trading], np.nan)
    order = np.argsort(ts, kind="stable")
    ts, price = ts[order], price[order]

    standing = max(0, int(ts.searchsorted(span.start, "right")) - 1)
    inside = slice(standing, int(ts.searchsorted(span.stop)))
    ts, price = np.maximum(ts[inside], span.start), price[inside]

    # A row stands until the next, so only changes are kept. The book starts empty.
    changed = np.diff(np.nan_to_num(price, nan=-1), prepend=-1) != 0
    ts, price = ts[changed], price[changed]
    rows = _empty_rows(len(ts))
    rows["ts"] = ts
    quoted = ~np.isnan(price)
    rows["bid"][quoted], rows["ask"][quoted] = raw.quotes_around(price[quoted], spread)
    if payout is None or payout.ts not in span:
        return rows
    paid = _empty_rows(1)
    paid["ts"], paid["payout"] = payout
    return np.concatenate([rows, paid])


def _empty_rows(count: int) -> raw.Raw:
    rows = np.zeros(count, raw.RAW)
    for name in raw.VALUES:
        rows[name] = np.nan
    return rows
