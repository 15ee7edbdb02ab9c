"""Looks through entries' active versions for copied source and embedded data."""

import hashlib
import logging
from datetime import datetime
from itertools import islice

from django.db.models import Q, QuerySet
from django.utils import timezone

from seasons.models import Season
from submissions.checks.archive import unpack
from submissions.checks.embedded import LIMIT_TEXT, Embedded, find_embedded
from submissions.checks.problems import Rejected
from submissions.checks.sources import parse_sources
from submissions.conduct import raise_flag
from submissions.models import Entry, Flag, Version
from submissions.similarity import source
from submissions.similarity.source import THRESHOLD, Fingerprint, similarity
from zorlek.lib import store
from zorlek.lib.errors import PlatformError

logger = logging.getLogger(__name__)

# Without a cap, one bot copied by many entrants would raise a flag for every pair.
MAX_FLAGS_PER_ENTRY = 3


def screen_entries(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for season in open_to_review(now):
        screen_season(season, now)


def open_to_review(now: datetime) -> QuerySet[Season]:
    return Season.objects.filter(window_opens__lte=now, appeals_close__gt=now)


def screen_season(season: Season, now: datetime) -> None:
    """Safe to repeat: what has been flagged, or decided, is not raised again."""
    earlier: dict[Version, frozenset[int]] = {}
    active = Version.objects.filter(pk__in=season.entries.values("active_version"))
    for version in active.select_related("entry__bot").order_by("pk"):
        files = files_of(version)
        trees, _ = parse_sources(files)
        if found := find_embedded(files, trees):
            _flag_embedded(version, found, now)
        own = Fingerprint.of(trees).digests
        alike = (other for other in earlier if similarity(own, earlier[other]) >= THRESHOLD)
        for other in islice(alike, MAX_FLAGS_PER_ENTRY):
            if not _already_raised(version, other):
                firsts = _first_with(version, earlier[other]), _first_with(other, own)
                _flag_copy(version, other, *firsts, now)
        earlier[version] = own


def unpacked(version: Version) -> dict[str, bytes]:
    try:
        return unpack(store.get(version.package))[0]
    except Rejected:
        return {}


def files_of(version: Version) -> dict[str, bytes]:
    """Empty if the package cannot be read, so that one lost file does not stop the screening."""
    try:
        return unpacked(version)
    except PlatformError as error:
        logger.error("Version %s could not be screened: %s", version, error)
        return {}


def copying_flags(a: Entry, b: Entry) -> QuerySet[Flag]:
    between = Q(entry=a, other=b) | Q(entry=b, other=a)
    return Flag.objects.filter(between, kind=Flag.Kind.COPYING)


def provenance(version: Version) -> dict[str, str]:
    return {"sha256": version.sha256, "received_at": version.received_at.isoformat()}


def _flag_embedded(version: Version, found: list[Embedded], now: datetime) -> None:
    # Keyed by the data, so that new code around the same weights needs no second look.
    key = hashlib.sha256("".join(sorted(item.sha256 for item in found)).encode()).hexdigest()
    names = ", ".join(sorted({item.file for item in found})[:5])
    summary = f"{version.entry.bot} carries data over {LIMIT_TEXT}, in {names}."
    evidence = {"version": provenance(version), "embedded": [item._asdict() for item in found]}
    raise_flag(version.entry, Flag.Kind.PRIVATE_DATA, key, summary, now, evidence=evidence)


def _already_raised(a: Version, b: Version) -> bool:
    same = Q(key=_key(a, b)) | Q(key__startswith="source:", status=Flag.Status.OPEN)
    return copying_flags(a.entry, b.entry).filter(same).exists()


def _first_with(version: Version, digests: frozenset[int]) -> Version:
    """The entry's earliest upload of the shared code. Its active version may be a later edit."""
    for earlier in version.entry.versions.filter(pk__lt=version.pk).order_by("pk"):
        trees, _ = parse_sources(files_of(earlier))
        if similarity(Fingerprint.of(trees).digests, digests) >= THRESHOLD:
            return earlier
    return version


def _flag_copy(a: Version, b: Version, first_a: Version, first_b: Version, now: datetime) -> None:
    """Flag the later uploader. Compare ids, because sending a zip again changes its date."""
    key = _key(a, b)
    if first_a.pk < first_b.pk:
        a, b, first_a, first_b = b, a, first_b, first_a
    evidence = source.compare(files_of(a), files_of(b)) | {
        "version": provenance(a),
        "other_version": provenance(b),
        "since": provenance(first_a),
        "other_since": provenance(first_b),
    }
    summary = (
        f"{a.entry.bot}'s source is {evidence['similarity']:.0%} like that of {b.entry.bot}, "
        "which had it first."
    )
    raise_flag(a.entry, Flag.Kind.COPYING, key, summary, now, other=b.entry, evidence=evidence)


def _key(a: Version, b: Version) -> str:
    return f"source:{min(a.pk, b.pk)}:{max(a.pk, b.pk)}"
