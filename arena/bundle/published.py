"""Holding a bundle to the hashes that its season published, which a forger cannot rewrite."""

from dataclasses import dataclass, field

from arena.bundle.manifest import RunManifest
from arena.bundle.verifying import Differs
from seasons.rules import Rules


@dataclass(frozen=True)
class EntryHashes:
    bot: str
    package_sha256: str | None = None
    journal_hash: str | None = None


@dataclass(frozen=True, kw_only=True)
class Hashes:
    """What a season has committed to so far. Later copies only add to it."""

    format: int = 1
    season: str
    rules: dict[str, int | float | str]
    seed_sha256: str
    seed: str | None = None  # text, because JavaScript would round it
    tape_sha256: str | None = None
    tape_days: dict[str, str] = field(default_factory=dict)
    entries: list[EntryHashes] = field(default_factory=list)


def check_published(manifest: RunManifest, hashes: Hashes) -> list[str]:
    """Returns the names of what was compared: a copy saved early has fewer."""
    own = next((entry for entry in hashes.entries if entry.bot == manifest.bot), EntryHashes(""))
    if hashes.entries and not own.bot:
        raise Differs(f"The published hashes have no bot {manifest.bot!r}.")
    tape = manifest.tape
    days = {day: tape.days.get(day) for day in hashes.tape_days} if tape else {}
    pairs = {
        "season": (manifest.season, hashes.season),
        "rules": (Rules.parse(manifest.rules), Rules.parse(hashes.rules)),
        "seed": (manifest.seed_sha256, hashes.seed_sha256),
        "tape days": (days, hashes.tape_days),
        "tape": (tape and tape.sha256, hashes.tape_sha256),
        "package": (manifest.package_sha256, own.package_sha256),
        "journal": (manifest.figures.journal_hash, own.journal_hash),
    }
    for name, (bundled, published) in pairs.items():
        if published and bundled != published:
            raise Differs(f"The bundle and the published hashes disagree on the {name}.")
    return [name for name, (_, published) in pairs.items() if published]
