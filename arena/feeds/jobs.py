"""The scheduled job that opens, ends and publishes the tapes of live seasons."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from django.utils import timezone

from arena.feeds import live_tapes
from arena.feeds.listings import UNIVERSE_SIZE, Limits, Listing
from arena.feeds.venue import current_venue
from arena.models import Tape
from arena.tape_store.chunks import StoredTape
from arena.tape_store.hashes import publish
from seasons.models import Season, Stage, UniverseChoice
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import LeaseLost, claim

ABANDONED_AFTER = 60  # seconds past a tape's end
CHOICE_LEASE = timedelta(minutes=1)  # renewed at each page, which with its retries takes less

logger = logging.getLogger(__name__)


def prepare_feeds(now: datetime | None = None) -> None:
    """Choose universes that are due, end tapes that no recorder ended, and publish hashes."""
    now = now or timezone.now()
    for season, stage in live_tapes.stages_without_tape(now):
        _attempt(_open, season, stage)
    for tape in live_tapes.unfinished_tapes().filter(last_ts__lt=now.timestamp() - ABANDONED_AFTER):
        _attempt(_end_with_outage, tape, now)
    for tape in Tape.objects.filter(file=""):
        _attempt(publish, tape)


def universe_of(season: Season, on_page: Callable[[], None] = lambda: None) -> list[Listing]:
    """The markets that the season would take if it chose now."""
    struck = season.struck_markets.values_list("market_id", flat=True)
    limits = Limits.of(season.rules, tuple(struck))
    closes = int(season.closes.timestamp())
    return current_venue().list_markets(closes, UNIVERSE_SIZE, on_page, limits)


def _open(season: Season, stage: Stage) -> None:
    """Choose the universe under a lease, so that a slow venue ties up only one worker."""
    if season.series:
        live_tapes.open_feed(season, stage, [])
        return
    choice, _ = UniverseChoice.objects.get_or_create(season=season, stage=stage)
    lease = claim(UniverseChoice.objects.all(), choice.pk, timezone.now(), CHOICE_LEASE)
    if lease is None:
        return
    with suppress(LeaseLost):
        try:
            universe = universe_of(season, lambda: lease.renew(timezone.now()))
            live_tapes.open_feed(season, stage, universe)
        finally:
            lease.release()


def _end_with_outage(tape: Tape, now: datetime) -> None:
    if lease := claim(live_tapes.unfinished_tapes(), tape.pk, now, timedelta(minutes=5)):
        tape.refresh_from_db()
        builder = live_tapes.resumed(tape, StoredTape(tape).blocks())
        builder.advance(tape.last_ts + 1)
        with suppress(LeaseLost):
            live_tapes.seal_captured(lease, builder.take_captured())
            lease.release()


def _attempt(work: Callable[..., None], subject: Season | Tape, *arguments: object) -> None:
    try:
        work(subject, *arguments)
    except PlatformError as error:
        logger.error("The feed of %s must wait for the next try: %s", subject, error)
