"""A forward season's tape, which grows each day from the venue's price history."""

import logging
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from arena.feeds.venue import SPREAD, Request, current_venue
from arena.models import Tape
from arena.tape import raw
from arena.tape.assumed_quotes import quotes_around
from arena.tape.block import UNRESOLVED, Block, Origin, TapeSource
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
        phase=Stage.LIVE,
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
    # From the start each time, to find a payout that was published late and so that a day's first
    # quotes span the last prices of the day before. Past days are cached.
    days = max(1, (through + 1 - tape.first_ts) / DAY)
    markets = markets_of(tape)
    ids = {market.market_id: market.gamma_id for market in markets}
    end_times = {market.market_id: market.end_ts for market in markets}
    history, _ = current_venue().fetch_history(
        Request(days, through + 1, ids=ids, end_times=end_times),
        int(now.timestamp()),
        lambda _: lease.renew(timezone.now()),
    )
    _describe(tape)
    for block in cut([_continuation(tape, history)]):
        seal(lease, block)
    tape.refresh_from_db()
    publish(tape)


@transaction.atomic
def _describe(tape: Tape) -> None:
    source = f"Prices are from {current_venue().name}'s price history, fetched after each day."
    origin = Origin(source=source, filled_in=("spread",), spread=SPREAD)
    Tape.objects.filter(pk=tape.pk).update(**asdict(origin))
    Season.objects.filter(pk=tape.season_id).update(assumed_spread=SPREAD)


def _continuation(tape: Tape, history: TapeSource) -> Block:
    """The seconds not yet sealed. Each market opens with what history says stood by then."""
    stored, first_ts = StoredTape(tape), tape.sealed_ts + 1
    cleaner = Cleaner(len(stored.markets))
    for block in stored.blocks():
        cleaner.remember(block)
    numbers = np.array([list(stored.markets).index(name) for name in history.markets])
    rows = np.concatenate([_raw(block, numbers) for block in history.blocks()])
    if tape.fixed_spread:
        rows = _quote_latest_price_alone(rows)
    # Of several rows in one second, the cleaner keeps the last.
    rows["ts"] = np.maximum(rows["ts"], first_ts)
    return cleaner.block(rows, first_ts, history.last_ts)


def _raw(block: Block, numbers: np.ndarray) -> raw.Raw:
    rows = raw.empty_rows(len(block))
    rows["ts"], rows["market"] = block.ts, numbers[block.market]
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
