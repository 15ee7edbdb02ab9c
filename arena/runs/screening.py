"""Flags runs whose orders are so alike that one bot may be a copy of the other."""

import json
import logging
import re
from collections.abc import Iterator
from datetime import datetime

from django.core.cache import cache
from django.db.models import Q
from django.utils import timezone

from arena.models import Run
from arena.runs.journals import lines_between
from seasons.models import Season
from seasons.rules import DAY
from submissions.checks.sources import parse_sources
from submissions.conduct import raise_flag
from submissions.models import Flag
from submissions.screening import copying_flags, files_of, open_to_review, provenance
from submissions.similarity import source
from submissions.similarity.behaviour import THRESHOLD, Likeness, Orders, Sample, likeness
from submissions.similarity.source import is_starter
from zorlek.lib.errors import PlatformError

logger = logging.getLogger(__name__)

EXAMPLES = 20
KEEP_SAMPLE_S = 7 * DAY
_ORDERS_LINE = re.compile(rb'\{"ts":(\d+),"is":"orders",')


def screen_runs(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for season in open_to_review(now):
        screen_season_runs(season, now)


def screen_season_runs(season: Season, now: datetime) -> None:
    """Flag each run once, against the earliest run that it resembles."""
    runs = Run.objects.filter(entry__season=season, counts=True, reached_ts__isnull=False)
    earlier: list[tuple[Run, Sample]] = []
    for run in runs.select_related("version", "entry__bot").defer("log").order_by("version_id"):
        if (sample := _sample(run)) is None:
            continue
        for other, theirs in earlier:
            found = likeness(sample, theirs)
            if found.similarity >= THRESHOLD:
                _flag(run, other, sample, found, now)
                break
        earlier.append((run, sample))


def _sample(run: Run) -> Sample | None:
    # Anyone may enter a starter bot as it is, and all who do trade alike.
    if is_starter(parse_sources(files_of(run.version))[0]):
        return None
    # The sample so far is kept, so that each day reads only what the journal has gained.
    key = f"order-sample:{run.pk}:{run.created_at.timestamp()}"
    read_to, earlier = cache.get(key, (0, {}))
    try:
        sample = Sample.of(_calls(run, read_to), _orders, run.reached_ts or 0, earlier)
    except PlatformError as error:
        logger.error("%s could not be screened: %s", run, error)
        return None
    cache.set(key, (max(read_to, run.journal_size), sample.orders), KEEP_SAMPLE_S)
    return sample


def _calls(run: Run, start: int) -> Iterator[tuple[int, bytes]]:
    """Lines stay undecoded here, because few of them end up in the sample."""
    for line in lines_between(run.pk, start, run.journal_size):
        if found := _ORDERS_LINE.match(line):
            yield int(found[1]), line


def _orders(line: bytes) -> Orders:
    orders: Orders = json.loads(line)["orders"]
    return orders


def _flag(run: Run, other: Run, sample: Sample, found: Likeness, now: datetime) -> None:
    key = f"orders:{other.pk}:{run.pk}"
    raised = copying_flags(run.entry, other.entry)
    if raised.filter(Q(key=key) | Q(key__startswith="orders:", status=Flag.Status.OPEN)).exists():
        return
    evidence = source.compare(files_of(run.version), files_of(other.version)) | {
        "version": provenance(run.version),
        "other_version": provenance(other.version),
        "order_similarity": found.similarity,
        "orders": [{"ts": ts, "orders": sample.orders[ts]} for ts in found.seconds[:EXAMPLES]],
    }
    summary = (
        f"{run.entry.bot}'s orders are {found.similarity:.0%} the same as those of "
        f"{other.entry.bot}, whose version was uploaded first."
    )
    kind = Flag.Kind.COPYING
    raise_flag(run.entry, kind, key, summary, now, other=other.entry, evidence=evidence)
