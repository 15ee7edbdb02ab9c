"""A forward season's tape, which grows each day from the venue's price history."""

import logging
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from heapq import heapify, heappop, heappush
from itertools import compress

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.feeds.live_tapes import market_row, series_of
from arena.feeds.venue import SPREAD, Growth, Request, current_venue
from arena.models import Tape
from arena.tape import raw
from arena.tape.assumed_quotes import quotes_around
from arena.tape.block import MAX_MARKETS, MAX_OPEN_MARKETS, UNRESOLVED, Block, Origin, TapeSource
from arena.tape.cleaner import Cleaner
from arena.tape.slices import cut
from arena.tape_store.chunks import StoredTape, markets_of, seal
from arena.tape_store.hashes import publish
from seasons.models import Season, Stage
from seasons.rules import DAY, HOUR, ONE
from submissions.notices import notify_maintainers
from zorlek.lib.errors import InputError, PlatformError
from zorlek.lib.leases import Lease, LeaseLost, claim

SETTLES_AFTER = HOUR  # by when the venue has stored all of a day
LEASE = timedelta(minutes=5)  # renewed before each request

logger = logging.getLogger(__name__)


def grow_tapes(now: datetime | None = None) -> None:
    """Add the days that have finished. A failed fetch loses nothing, as history stays."""
    now = now or timezone.now()
    growing = Tape.objects.filter(
        season__forward=True,
        season__cancelled_at=None,
        stage=Stage.LIVE,
        sealed_ts__lt=F("last_ts"),
    )
    for tape in growing.select_related("season"):
        through = _settled_through(tape, now)
        if through > tape.sealed_ts and (lease := claim(growing, tape.pk, timezone.now(), LEASE)):
            with suppress(LeaseLost):
                try:
                    _grow(tape, through, lease, now)
                except (InputError, PlatformError) as error:
                    _report(tape, error, now)
                lease.release()


def _settled_through(tape: Tape, now: datetime) -> int:
    settled = int(now.timestamp()) - SETTLES_AFTER
    return tape.last_ts if settled > tape.last_ts else settled // DAY * DAY - 1


def _grow(tape: Tape, through: int, lease: Lease, now: datetime) -> None:
    tape.refresh_from_db()
    if through <= tape.sealed_ts:
        return
    stored = StoredTape(tape)
    cleaner = Cleaner(len(stored.markets))
    for block in stored.blocks():
        cleaner.remember(block)
    fetched = current_venue().fetch_history(
        _request(tape, through, cleaner),
        int(now.timestamp()),
        lambda _: lease.renew(timezone.now()),
    )
    _describe(tape)
    ids = list(stored.markets)
    rows, joining = _new_rows(tape, fetched.tape, ids, cleaner)
    cleaner.grow(len(ids) + len(joining))
    numbered = dict(enumerate(joining, len(ids)))
    for block in cut([cleaner.block(rows, tape.sealed_ts + 1, through)]):
        entering = [numbered.pop(n) for n in np.unique(block.market).tolist() if n in numbered]
        seal(lease, block, joined=[market_row(fetched.listings[name]) for name in entering])
    tape.refresh_from_db()
    publish(tape)


def _request(tape: Tape, through: int, so_far: Cleaner) -> Request:
    # From the start each time, to find a payout that was published late and so that a day's first
    # quotes span the last prices of the day before. Past days are cached.
    seconds, markets = through + 1 - tape.first_ts, markets_of(tape)
    request = Request(max(1, seconds / DAY), through + 1)
    if series := series_of(tape.season):
        markets = list(compress(markets, ~so_far.resolved))
        growth = Growth(tape.sealed_ts + 1, tape.last_ts + 1)
        # Start one step early: that keeps the tape's grid, and meets the one-minute minimum.
        request = replace(request, days=(seconds + tape.step) / DAY, series=series, growth=growth)
    ids = {market.market_id: market.gamma_id for market in markets}
    return replace(request, ids=ids, end_times={each.market_id: each.end_ts for each in markets})


@transaction.atomic
def _describe(tape: Tape) -> None:
    source = f"Prices are from {current_venue().name}'s price history, fetched after each day."
    origin = Origin(source=source, filled_in=("spread",), spread=SPREAD)
    Tape.objects.filter(pk=tape.pk).update(**asdict(origin))
    Season.objects.filter(pk=tape.season_id).update(assumed_spread=SPREAD)


def _new_rows(
    tape: Tape, history: TapeSource, ids: list[str], so_far: Cleaner
) -> tuple[raw.Raw, list[str]]:
    """The rows not yet sealed, and the markets that join with them, in order of entry."""
    names = list(history.markets)
    rows = np.concatenate([_raw(block) for block in history.blocks()])
    if tape.fixed_spread:
        rows = _quote_latest_price_alone(rows)
    # Of several rows in one second the cleaner keeps the last, so each market opens with what
    # history says stood by then.
    rows["ts"] = np.maximum(rows["ts"], tape.sealed_ts + 1)
    joining = _joining(rows, names, set(ids), int((~so_far.resolved).sum()))
    places = {name: number for number, name in enumerate([*ids, *joining])}
    numbers = np.array([places.get(name, -1) for name in names], int)[rows["market"]]
    rows = np.compress(numbers >= 0, rows)
    rows["market"] = numbers[numbers >= 0]
    if tape.season.series:  # no quote may stand in a market that the venue no longer has
        lost = [n for n in np.flatnonzero(~so_far.resolved) if ids[n] not in history.markets]
        withdrawn = raw.empty_rows(len(lost))
        withdrawn["ts"], withdrawn["market"] = tape.sealed_ts + 1, lost
        rows = np.concatenate([withdrawn, rows])
    return rows, joining


def _joining(rows: raw.Raw, names: list[str], known: set[str], open_now: int) -> list[str]:
    """The new markets for which the tape has room when they come. The rest may join tomorrow."""
    paid = rows[~np.isnan(rows["payout"])]
    paid_at = dict(zip(paid["market"].tolist(), paid["ts"].tolist(), strict=True))
    leaving = [ts for number, ts in paid_at.items() if names[number] in known]
    heapify(leaving)
    numbers, first_rows = np.unique(rows["market"], return_index=True)
    joining: list[str] = []
    for ts, number in sorted(zip(rows["ts"][first_rows].tolist(), numbers.tolist(), strict=True)):
        while leaving and leaving[0] < ts:
            heappop(leaving)
            open_now -= 1
        has_room = open_now < MAX_OPEN_MARKETS and len(known) + len(joining) < MAX_MARKETS
        if has_room and names[number] not in known and paid_at.get(number, np.inf) > ts:
            joining.append(names[number])
            heappush(leaving, paid_at.get(number, np.inf))
            open_now += 1
    return joining


def _raw(block: Block) -> raw.Raw:
    rows = raw.empty_rows(len(block))
    rows["ts"], rows["market"] = block.ts, block.market
    rows["bid"], rows["ask"] = block.bid / ONE, block.ask / ONE
    rows["last"] = block.last
    rows["payout"] = np.where(block.payout == UNRESOLVED, np.nan, block.payout / ONE)
    return rows


def _quote_latest_price_alone(rows: raw.Raw) -> raw.Raw:
    price = np.where((rows["bid"] > 0) | (rows["ask"] < 1), rows["last"], np.nan)
    rows["bid"], rows["ask"] = quotes_around(price, price, SPREAD)
    rows["last"] = np.nan
    # Rows that only widened or narrowed the quotes now repeat the row before.
    keep = ~np.isnan(rows["payout"])
    for market in np.unique(rows["market"]):
        own = rows["market"] == market
        keep[own] |= np.diff(np.nan_to_num(price[own], nan=-1), prepend=-1) != 0
    return np.compress(keep, rows)


def _report(tape: Tape, error: Exception, now: datetime) -> None:
    logger.error("The tape of %s must wait for the next try: %s", tape.season, error)
    body = f"The fetch is tried again every few minutes, and no bot loses by the wait.\n\n{error}"
    subject = f"The tape of {tape.season} cannot grow"
    notify_maintainers(f"forward:{tape.pk}:{now:%F}", subject, body, now, link="/status/")
