"""The job that keeps every chain season's ledger up with its network."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone

from arena.algorand.clients import budget
from arena.algorand.clients.indexer import Block, Indexer
from arena.algorand.clients.vestige import FRESH_S, Quotes, Vestige
from arena.algorand.ledger.advance import advance
from arena.algorand.ledger.reconciliation import reconcile
from arena.algorand.ledger.rounds import TooBusy
from arena.algorand.ledger.storage import Outdated
from arena.algorand.offers.listing import amounts, open_to
from arena.algorand.pricing.catalog import Catalog
from arena.models import Ledger
from seasons.rules import Rules
from submissions.notices import notify_maintainers
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import Lease, LeaseLost, claim

LEASE_TERM = timedelta(minutes=5)
WORK_S = 40  # no new stretch (one batch of consecutive rounds) starts after this
MAX_STRETCH = 2000  # rounds: about an hour and a half
# While the budget is tight, a ledger waits until it has this much to read. That is too long a
# stretch to scan, so it asks for its own accounts only, and the network's traffic costs it nothing.
SLOW_PACE = timedelta(minutes=10)
STUCK = timedelta(minutes=15)
OFFERED_ASSETS_A_RUN = 2  # few, since an offer may name an asset that does not exist

logger = logging.getLogger(__name__)


def follow_chains(now: datetime | None = None) -> None:
    following = Ledger.objects.filter(finished=False)
    started, now = time.monotonic(), now or timezone.now()
    for pk in list(following.order_by("ts").values_list("pk", flat=True)):
        if lease := claim(following, pk, now, LEASE_TERM):
            with suppress(LeaseLost):
                try:
                    _follow(following.select_related("season").get(pk=pk), lease, now, started)
                finally:
                    lease.release()


def _follow(ledger: Ledger, lease: Lease, now: datetime, started: float) -> None:
    try:
        with budget.indexer_for(ledger.season.rules.network, now) as indexer:
            if not budget.affords_more(indexer, now):
                raise PlatformError("It is waiting, to stay inside the indexer's daily quota.")
            if budget.is_tight(now) and now.timestamp() - ledger.ts < SLOW_PACE.total_seconds():
                return
            if _catch_up(ledger, lease, indexer, now, started):
                reconcile(ledger, lease, indexer, now)
    except PlatformError as error:
        logger.warning("%s stopped at round %s: %s", ledger, ledger.round, error)
        lease.write(problem=str(error))
    behind = timedelta(seconds=int(now.timestamp()) - ledger.ts)
    if behind > STUCK and not ledger.finished:
        _report_lag(ledger, behind, now)


def _catch_up(
    ledger: Ledger, lease: Lease, indexer: Indexer, now: datetime, started: float
) -> bool:
    """Advance the ledger. True if the season is still open and the newest round was reached."""
    network, span = ledger.season.rules.network, MAX_STRETCH
    catalog, head = Catalog(indexer, network, now), indexer.latest_round()
    while ledger.round < head and not ledger.finished:
        to = indexer.block(min(head, ledger.round + span), network)
        try:
            advance(
                ledger,
                lease,
                to,
                indexer,
                catalog,
                partial(_quotes, ledger.season.rules, to, now, started),
                now,
            )
        except TooBusy:
            span = max((to.round - ledger.round) // 8, 1)
            continue
        except Outdated:
            continue
        ledger.refresh_from_db(fields=["round", "ts", "reserves", "finished"])
        if time.monotonic() - started > WORK_S or not budget.affords_more(indexer, now):
            return False
    if not budget.is_tight(now):
        offered = (leg.asset for each in open_to(ledger.season, None, now) for leg in amounts(each))
        catalog.look_up(offered, OFFERED_ASSETS_A_RUN)
    return not ledger.finished


def _quotes(
    rules: Rules, to: Block, now: datetime, started: float, assets: Iterable[int]
) -> Quotes:
    read_at = int(now.timestamp() + time.monotonic() - started)
    network_id = settings.VESTIGE_NETWORK_IDS[rules.network]
    if not settings.VESTIGE_URL or network_id is None or read_at - to.ts > FRESH_S:
        return Quotes()
    with Vestige(settings.VESTIGE_URL, network_id, float(rules.min_price_confidence)) as vestige:
        return vestige.quotes(assets, to.round, read_at)


def _report_lag(ledger: Ledger, behind: timedelta, now: datetime) -> None:
    problem = Ledger.objects.values_list("problem", flat=True).get(pk=ledger.pk)
    notify_maintainers(
        f"ledger-behind:{ledger.pk}:{now:%F}",
        f"The ledger of {ledger.season} is behind",
        f"It is {behind} behind, at round {ledger.round}, and loses nothing meanwhile. {problem}",
        now,
        "/admin/arena/ledger/",
    )
