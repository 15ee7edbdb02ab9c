"""A tape from Polymarket's price history."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from arena.feeds.listings import Limits, Listing
from arena.feeds.polymarket.addresses import Addresses
from arena.feeds.polymarket.history.markets import (
    Market,
    busiest_markets,
    known_markets,
    named_markets,
)
from arena.feeds.polymarket.history.payouts import Payout, fetch_payouts
from arena.feeds.polymarket.history.prices import (
    BATCH,
    POINT,
    WIDTHS,
    Points,
    Prices,
    PriceWindow,
    windows,
)
from arena.feeds.polymarket.history.series import rolling_markets
from arena.feeds.polymarket.rest import Rest, batches
from arena.feeds.venue import ROLLING_STEP, Fetched, FetchProgress, Request
from arena.tape import raw
from arena.tape.assumed_quotes import AssumedQuotes
from arena.tape.block import Origin, TapeSource
from arena.tape.cleaner import Cleaner
from arena.tape.memory import MemoryTape
from arena.tape.raw import Raw
from zorlek.lib.errors import InputError
from zorlek.lib.http import RetryPolicy
from zorlek.lib.text import abridged_list

RETRIES = RetryPolicy()

SOURCE = "Prices are from Polymarket's price history."
HINDSIGHT = "The markets were chosen with hindsight, by their volume on the day of the fetch."

OPENING_TICK = 0.01
EMPTY_BOOK = 0.5
NAMED = 10  # markets in one remark

# A price with no successor is withdrawn after an hour, or after two buckets if that is longer.
STALE_SECONDS = 3_600
STALE_BUCKETS = 2
# How long before a tape's start the two prices behind its opening quote can have been stamped.
LOOK_BACK = (2 * STALE_BUCKETS + 1) * WIDTHS[-1]


def fetch_tape(
    addresses: Addresses,
    request: Request,
    now: int,
    cache: Path | None = None,
    report: Callable[[FetchProgress], None] = lambda _: None,
    retries: RetryPolicy = RETRIES,
) -> Fetched:
    """`report` is called before each window and each pause, and may raise to end the fetch."""
    progress = FetchProgress()

    def show(step: FetchProgress | None = None) -> None:
        nonlocal progress
        report(progress := step or progress)

    def pause(seconds: float) -> None:
        report(progress._replace(doing=f"Waiting {seconds:g} s to ask Polymarket again"))
        retries.sleep(seconds)

    def found(count: int) -> None:
        show(FetchProgress(doing=f"Finding the markets: {count:,} so far"))

    show()
    with closing(Rest(addresses, replace(retries, sleep=pause), timeout=30)) as client:
        prices, span = Prices(client, cache, now), request.span
        if request.series:
            markets = rolling_markets(client, request, found)
        else:
            markets = _markets(prices, request, now, show)
        show(FetchProgress(doing=f"Finding the results of {len(markets):,} markets"))
        payouts = fetch_payouts(client, markets, show)
        wanted = {market: _windows(market, payouts, request) for market in markets}
        total, done = sum(map(len, wanted.values())), 0
        rows: dict[str, Raw] = {}
        seconds_at: Counter[int] = Counter()
        for batch in batches(markets, BATCH if request.series else 1):
            due = [window for market in batch for window in wanted[market]]
            show(FetchProgress(done, total, batch[0].listing.market_id))
            fetched = prices.together(due, show) if request.series else {}
            for market in batch:
                name, parts = market.listing.market_id, [np.empty(0, POINT)]
                for window in wanted[market]:
                    if window not in fetched:
                        show(FetchProgress(done, total, name))
                        fetched[window] = prices.window(window)
                    parts.append(fetched[window])
                    done += 1
                points = np.concatenate(parts)
                points = points[np.argsort(points["ts"], kind="stable")]
                used = points["width"][(points["ts"] >= span.start) & (points["ts"] < span.stop)]
                seconds_at += {width: width * n for width, n in Counter(used.tolist()).items()}
                rows[name] = _rows(market, points, payouts.get(name), request)
    show(FetchProgress(total, total, "Making the tape"))
    tape = _tape(request, markets, rows)
    fault = prices.clob_fault or prices.batch_fault
    listings = {market.listing.market_id: _as_it_opened(market.listing) for market in markets}
    remarks = _remarks(tape, markets, payouts, seconds_at, fault)
    present = {info.series for info in tape.markets.values()}
    if idle := [series.slug for series in request.series if series.slug not in present]:
        remarks.append(f"Series with no prices in that time: {', '.join(idle)}.")
    return Fetched(tape, remarks, listings)


def _markets(
    prices: Prices, request: Request, now: int, on_page: Callable[[], None]
) -> list[Market]:
    def opening_price(market: Market) -> float | None:
        """Its first price in the span."""
        for window in _windows(market, {}, request):
            if window.end > request.span.start:
                on_page()
                points = prices.window(window)
                if len(inside := points[points["ts"] >= request.span.start]):
                    return float(inside["price"][0])
        return None

    client = prices.client
    if request.ids:
        markets = known_markets(client, request.ids)
    elif request.names:
        markets = named_markets(client, request.names)
    else:
        limits = Limits(request.max_markets_per_event, request.min_market_price)
        markets = busiest_markets(client, request.busiest, limits, opening_price, now, on_page)
    request.check_size(len(markets))
    return sorted(markets, key=lambda market: market.listing.market_id)


def _windows(market: Market, payouts: dict[str, Payout], request: Request) -> list[PriceWindow]:
    """The windows of the request's span in which the market was open."""
    span, payout = request.span, payouts.get(market.listing.market_id)
    born = market.opens_ts or 0
    ended = market.closed_ts or (payout.ts if payout else span.stop)
    spanned = windows(span.start - LOOK_BACK, span.stop)
    if request.series:  # each cut to the market's life, from the bucket before it enters
        born = (born // WIDTHS[1] - 1) * WIDTHS[1]
        spanned = [(max(start, born), min(end, ended)) for start, end in spanned]
    token = market.listing.yes_token
    return [
        PriceWindow(token, start, end)
        for start, end in spanned
        if max(born, start) < min(end, ended)
    ]


def _rows(market: Market, points: Points, payout: Payout | None, request: Request) -> Raw:
    span, closed_ts = request.span, market.closed_ts
    end_ts = request.end_times.get(market.listing.market_id, market.listing.end_ts)
    if not request.series:
        return market_rows(points, closed_ts, payout, span, request.spread, end_ts)

    def on_step(ts: Any) -> Any:
        return ts + (request.span.start - ts) % ROLLING_STEP

    if market.listing.exclusive:
        # An empty book reads 0.5. Quoting that for each outcome of a new event is free profit.
        points = points[np.logical_or.accumulate(points["price"] != EMPTY_BOOK)]
    points["ts"] = on_step(points["ts"])
    points = points[np.diff(points["ts"], append=np.inf) > 0]
    span = range(max(span.start, on_step(market.opens_ts or 0)), span.stop)
    payout = payout and payout._replace(ts=max(on_step(payout.ts), span.start))
    if not span:
        return raw.empty_rows(0)
    rows = market_rows(
        points, closed_ts and on_step(closed_ts), payout, span, request.spread, end_ts
    )
    # A market that never had a price does not enter just to be paid.
    has_entered = market.listing.market_id in request.ids or not np.isnan(rows["last"]).all()
    return rows if has_entered else rows[:0]


def _tape(request: Request, markets: list[Market], rows: dict[str, Raw]) -> TapeSource:
    priced = (market.listing for market in markets if len(rows[market.listing.market_id]))
    infos = {listing.market_id: _as_it_opened(listing).info for listing in priced}
    if not infos and not request.growth:
        raise InputError(
            "Polymarket has no prices for those markets in that time. "
            "Choose days on which they were open, or other markets."
        )
    for number, name in enumerate(infos):
        rows[name]["market"] = number
    table = np.concatenate([raw.empty_rows(0), *(rows[name] for name in infos)])
    table = table[np.argsort(table["ts"], kind="stable")]
    block = Cleaner(len(infos)).block(table, request.span[0], request.span[-1])
    source = SOURCE if request.series or request.names or request.ids else f"{SOURCE} {HINDSIGHT}"
    origin = Origin(simulated=False, source=source, filled_in=("spread",), spread=request.spread)
    return MemoryTape(block, infos, origin, ROLLING_STEP if request.series else 1)


def _as_it_opened(listing: Listing) -> Listing:
    """The venue cuts the tick size near 0 or 1, so today's tick size would leak the result."""
    tick_size = listing.tick_size and max(listing.tick_size, OPENING_TICK)
    return listing._replace(tick_size=tick_size, volume_7d=None)


def _remarks(
    tape: TapeSource,
    markets: list[Market],
    payouts: dict[str, Payout],
    seconds_at: Counter[int],
    clob_fault: str,
) -> list[str]:
    remarks = []
    if seconds_at:
        shares = (
            f"{width // 60}-minute for {seconds / seconds_at.total():.0%}"
            for width, seconds in sorted(seconds_at.items())
        )
        remarks.append(f"Buckets, by share of the time: {', '.join(shares)}.")
    if clob_fault and max(seconds_at, default=0) > WIDTHS[1]:
        remarks.append(f"Finer prices could not be had from the CLOB: {clob_fault}")
    closed_at = {market.listing.market_id: market.closed_ts for market in markets}
    if empty := [name for name in closed_at if name not in tape.markets]:
        remarks.append(f"Left out, with no prices in that time: {abridged_list(empty, NAMED)}.")
    if unpaid := [name for name in tape.markets if closed_at[name] and name not in payouts]:
        names = abridged_list(unpaid, NAMED)
        remarks.append(f"Closed with no published result, so never paid: {names}.")
    return remarks


def market_rows(
    points: Points,
    closed_ts: int | None,
    payout: Payout | None,
    span: range,
    spread: float,
    end_ts: int | None = None,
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

    if not len(ts):
        return _payout_rows(payout, span)
    rows = raw.empty_rows(len(ts))
    rows["ts"] = ts
    # Prices from before the span count as recent, so the opening quote is as wide as any other.
    AssumedQuotes(spread, max(ts[0], span.start), end_ts).fill(rows, price)

    standing = max(0, int(ts.searchsorted(span.start, "right")) - 1)
    rows = rows[standing : ts.searchsorted(span.stop)]
    rows["ts"] = np.maximum(rows["ts"], span.start)

    # A row stands until the next, so only changes are kept. The book starts empty.
    shown = np.nan_to_num([rows["bid"], rows["ask"], rows["last"]], nan=-1)
    changed = np.diff(shown, prepend=-1).any(axis=0)
    return np.concatenate([rows[changed], _payout_rows(payout, span)])


def _payout_rows(payout: Payout | None, span: range) -> raw.Raw:
    if payout is None or payout.ts not in span:
        return raw.empty_rows(0)
    paid = raw.empty_rows(1)
    paid["ts"], paid["payout"] = payout
    return paid
