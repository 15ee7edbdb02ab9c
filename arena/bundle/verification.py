"""Recomputes a run from its orders and tape, and checks it against the published hashes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import zip_longest

from arena.bundle import checksums
from arena.bundle.manifest import Figures, RunManifest, TapeRecord
from arena.engine.calls.player import Player
from arena.engine.replay.replay import JournalMismatch, Replay
from arena.engine.results import Summary
from arena.tape.block import TapeSource
from arena.tape.hashes import day_hashes, hash_of_days
from seasons.rules import DAY, Rules, seed_hash
from zorlek.lib.release import VERSION


class Differs(Exception):
    """What is claimed is not what the evidence gives. `ts` is the first second, if one is known."""

    def __init__(self, sentence: str, ts: int | None = None) -> None:
        super().__init__(sentence)
        self.ts = ts


def check_tape(tape: TapeSource, record: TapeRecord) -> None:
    days = day_hashes(tape)
    if hash_of_days(tape, days) == record.sha256 and days == record.days:
        return
    changed = sorted(day for day in {*days, *record.days} if days.get(day) != record.days.get(day))
    if changed and record.hours:
        span = checksums.first_change(record.hours, checksums.hourly(tape.blocks()))
        if span and span[0] == span[1]:
            raise Differs(f"The tape was changed at second {span[0]}.", span[0])
        if span:
            raise Differs(f"The tape was changed within the hour from second {span[0]}.", span[0])
    if changed:
        raise Differs(f"The tape is not the recorded one: it first differs on {changed[0]}.")
    raise Differs("The tape's rows are the recorded ones, but its hash, span or markets are not.")


def check_run(
    manifest: RunManifest,
    tape: TapeSource,
    journal: Iterable[bytes],
    bot: Player | None = None,
    on_progress: Callable[[int], object] = lambda ts: None,
    desk_log: Iterable[bytes] = (),
) -> Summary:
    """Put the journal's orders through the broker again, and `bot` through the same calls."""
    if seed_hash(manifest.seed) != manifest.seed_sha256:
        raise Differs("The seed is not the one whose hash is recorded.")
    try:
        replay = Replay(
            tape,
            Rules.stored(manifest.rules),
            manifest.seed,
            journal,
            bot=bot,
            desk_log=desk_log,
            restores=manifest.restores,
        )
        for _ in replay.play(manifest.figures.reached_ts):
            on_progress(replay.run.ts)
            if replay.divergence:
                break
    except JournalMismatch as mismatch:
        raise Differs(str(mismatch), mismatch.ts) from None
    if divergence := replay.divergence:
        raise Differs(divergence.sentence + _other_release(manifest.release), divergence.ts)
    if replay.run.restores != manifest.restores:
        raise Differs("The restores listed are not those that the journal records.")
    summary = replay.run.summary()
    for difference in differences(manifest.figures, Figures.of(summary), tape.first_ts):
        raise difference
    return summary


def _other_release(release: str) -> str:
    if release == VERSION:
        return ""
    return (
        f" The run was made by Zorlek {release:.40} and this is {VERSION}, whose SDK may differ. "
        "Install that release to rerun the bot as it was."
    )


def differences(claimed: Figures, found: Figures, first_ts: int) -> Iterator[Differs]:
    """The earliest first."""
    for day, (given, due) in enumerate(zip_longest(claimed.closes, found.closes)):
        if given != due:
            ts = min((first_ts // DAY + day + 1) * DAY - 1, found.reached_ts)
            yield Differs(f"Close {day + 1} is given as {given}, but the replay gives {due}.", ts)
            break
    for name, given in asdict(claimed).items():
        if name != "closes" and given != (due := getattr(found, name)):
            yield Differs(f"{name} is given as {given!r}, but the replay gives {due!r}.")


@dataclass(frozen=True)
class EntryHashes:
    bot: str
    package_sha256: str | None = None
    journal_hash: str | None = None


@dataclass(frozen=True, kw_only=True)
class Hashes:
    """The hashes that a season has published so far. Later copies only add to them."""

    format: int = 1
    season: str
    rules: dict[str, bool | int | float | str]
    seed_sha256: str
    seed: str | None = None  # text, because JavaScript would round it
    tape_sha256: str | None = None
    tape_days: dict[str, str] = field(default_factory=dict)
    entries: list[EntryHashes] = field(default_factory=list)


def check_published(manifest: RunManifest, hashes: Hashes) -> list[str]:
    """Returns the names of what was compared: a copy saved early has fewer."""
    # A bot that was renamed since its bundle was saved is known by its journal.
    named = [entry for entry in hashes.entries if entry.bot == manifest.bot]
    same = [
        entry for entry in hashes.entries if entry.journal_hash == manifest.figures.journal_hash
    ]
    own = next(iter(named + same), EntryHashes(""))
    if hashes.entries and not own.bot:
        raise Differs(f"The published hashes have no bot {manifest.bot!r}.")
    tape = manifest.tape
    days = {day: tape.days.get(day) for day in hashes.tape_days} if tape else {}
    pairs = {
        "season": (manifest.season, hashes.season),
        "rules": (Rules.stored(manifest.rules), Rules.stored(hashes.rules)),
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
