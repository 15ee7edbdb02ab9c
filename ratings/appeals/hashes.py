"""What a season commits to as it goes, so that nothing can be swapped afterwards."""

from datetime import datetime

from arena.bundle.published import EntryHashes, Hashes
from arena.models import Run
from arena.tapes.access import is_public
from seasons.models import Feed, Season, Stage


def published(season: Season, now: datetime) -> Hashes:
    tape = season.tapes.filter(phase=Stage.LIVE).first()
    return Hashes(
        season=season.slug,
        rules=season.rules.to_json(),
        seed_sha256=season.seed_hash,
        seed=str(season.seed) if season.seed_is_public(now) else None,
        tape_sha256=tape.sha256 if tape and tape.sha256 else None,
        # The dates alone would tell where a hidden tape was recorded.
        tape_days=dict(sorted(tape.day_hashes.items())) if tape and is_public(tape, now) else {},
        entries=_entries(season, now),
    )


def _entries(season: Season, now: datetime) -> list[EntryHashes]:
    """A package is listed once it can no longer be replaced, and a journal once it has ended."""
    if season.feed != Feed.PRACTICE and now < season.live_starts:
        return []
    runs = Run.objects.filter(entry__season=season, counts=True).order_by("entry__bot__slug")
    rows = runs.values_list("entry__bot__slug", "version__sha256", "journal_hash", "status")
    return [
        EntryHashes(bot, package, None if status in Run.UNFINISHED else journal)
        for bot, package, journal, status in rows
    ]
