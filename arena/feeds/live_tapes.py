"""A live season's tapes: creating one with its universe, and resuming its recording."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet

from arena.feeds.listings import Listing
from arena.feeds.row_builder import CapturedBlock, CapturingRowBuilder
from arena.feeds.series import Series
from arena.feeds.venue import ROLLING_STEP
from arena.models import Tape
from arena.tape.block import Block
from arena.tape_store.chunks import markets_of, seal
from seasons.feeds import LIVE_FEEDS
from seasons.formats import ON_CHAIN
from seasons.models import Market, Season, Stage
from zorlek.lib.leases import Lease

# The universe is chosen this long ahead, so that a stage has quotes in its first second.
LEAD = timedelta(minutes=5)
_NOT_STORED = ("tradable", "payout", "volume", "price", "enters_ts", "closed_ts")
_FIELDS = tuple(name for name in Listing._fields if name not in _NOT_STORED)


def stages_without_tape(now: datetime) -> list[tuple[Season, Stage]]:
    seasons = Season.objects.filter(
        feed__in=LIVE_FEEDS, window_closes__lte=now + LEAD, closes__gt=now
    )
    # A forward tape is fetched after the fact, so it can be opened however late.
    forward = Season.objects.filter(forward=True, window_closes__lte=now, cancelled_at=None)
    due = [(season, Stage.LIVE) for season in forward]
    for season in seasons.exclude(format__in=ON_CHAIN).filter(cancelled_at=None):
        for stage in (Stage.SHAKEDOWN, Stage.LIVE):
            starts, ends = span(season, stage)
            if starts - LEAD <= now < ends and int(starts.timestamp()) < int(ends.timestamp()):
                due.append((season, stage))
    return [(season, stage) for season, stage in due if not season.tapes.filter(stage=stage)]


def span(season: Season, stage: Stage) -> tuple[datetime, datetime]:
    if stage == Stage.SHAKEDOWN:
        return season.window_closes, season.live_starts
    return season.live_starts, season.closes


@transaction.atomic
def open_feed(season: Season, stage: Stage, universe: Sequence[Listing]) -> None:
    """Fix the stage's universe and give it an empty tape. A second call changes nothing.

    A rolling season's universe starts empty.
    """
    first_ts, end_ts = (int(moment.timestamp()) for moment in span(season, stage))
    seconds = {"first_ts": first_ts, "last_ts": end_ts - 1, "sealed_ts": first_ts - 1}
    if season.series and season.forward:
        seconds["step"] = ROLLING_STEP
    _, created = Tape.objects.get_or_create(season=season, stage=stage, defaults=seconds)
    if created:
        season.markets.filter(stage=stage).delete()
        Market.objects.bulk_create(
            market_row(each, season=season, stage=stage) for each in universe
        )


def market_row(listing: Listing, **fields: object) -> Market:
    return Market(**{name: getattr(listing, name) for name in _FIELDS}, **fields)


def series_of(season: Season) -> list[Series]:
    return [Series(**each) for each in season.series]


def seal_captured(lease: Lease, captured: CapturedBlock) -> None:
    seal(lease, captured.block, captured.frames, [market_row(each) for each in captured.entered])


def unfinished_tapes() -> QuerySet[Tape]:
    """Those that need a recorder. A forward season's tape is fetched instead."""
    return Tape.objects.filter(sealed_ts__lt=F("last_ts"), season__feed__in=LIVE_FEEDS)


def resumed(tape: Tape, so_far: Iterable[Block]) -> CapturingRowBuilder:
    listings = (
        Listing(**{name: getattr(market, name) for name in _FIELDS}) for market in markets_of(tape)
    )
    builder = CapturingRowBuilder(listings, tape.sealed_ts + 1)
    builder.resume(so_far)
    return builder
