"""Replays a run from its journal, for verifying, audits, second trial runs and recovery.

The broker takes the journalled orders and outside events, and must write the same journal.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from typing import IO

from arena.engine.calls.losses import MAX_LOST
from arena.engine.calls.player import Player
from arena.engine.desk.account import Offer
from arena.engine.desk.log import DeskLog, changes, shuffled
from arena.engine.journal import FORMAT, LINK, Record
from arena.engine.replay.player import Divergence, ReplayPlayer
from arena.engine.replay.snapshot import Snapshot
from arena.engine.results import Progress
from arena.engine.run import Run
from arena.engine.trading.validation import OrderRejected
from arena.engine.versions import ENGINE
from arena.engine.window import NEVER
from arena.tape.block import TapeSource
from seasons.rules import HOUR, Rules
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable

_DESK = ("dealt", "refused", "shown")
_STRIDE = 600  # calls between two reports of progress
_REPORT_EVERY_S = 1  # sooner, when the bot is slow


class JournalMismatch(Exception):
    """The journal is not what its own orders and this tape give."""

    def __init__(self, ts: int, sentence: str) -> None:
        super().__init__(sentence)
        self.ts = ts


class Replay:
    def __init__(
        self,
        tape: TapeSource,
        rules: Rules,
        seed: int,
        lines: Iterable[bytes],
        *,
        bot: Player | None = None,
        bot_from: int = 0,
        sample_every: int = HOUR,
        max_lost: Fraction = MAX_LOST,
        desk_log: Iterable[bytes] = (),
        restores: Collection[int] = (),
        snapshot: Snapshot | None = None,
    ) -> None:
        """`bot` is rerun beside the journal, from its first build at or after `bot_from`.

        It is saved and restored after each second in `restores`, as it was in its run. With a
        `snapshot`, the replay starts there, and so must `lines` and the lines of `desk_log`.
        """
        self._records = _read(lines, tape.first_ts - 1)
        if snapshot:
            engine, desk_id, shown_rules = snapshot.engine, snapshot.desk_id, snapshot.shown_rules
        else:
            start = next(self._records, None)
            engine, desk_id, shown_rules = _read_start(start, tape.first_ts)
            self._records = chain(filter(None, [start]), self._records)
        self._bot = bot
        self._player = ReplayPlayer(bot, bot_from)
        self.run = Run(
            tape,
            rules,
            seed,
            self._player,
            desk_id=desk_id,
            sample_every=sample_every,
            max_lost=max_lost,
            engine=engine,
            shown_rules=shown_rules,
        )
        self.desk_log, self._desk_lines = DeskLog(), iter(desk_log)
        if snapshot:
            snapshot.load(self.run, self.desk_log)
        self.restores = restores
        self._restored_ts = self.run.ts
        self._checked: list[str] = []
        self._stride = 1  # calls in one step through idle seconds
        self._reported_at = time.monotonic()

    @property
    def divergence(self) -> Divergence | None:
        return self._player.divergence

    @property
    def unsaved(self) -> str:
        """Why the bot could not be saved at one of `restores`, if it could not."""
        return self._player.unsaved

    def restore_bot(self, saved: IO[bytes]) -> None:
        """Before `play`, put in the bot that was saved with the snapshot."""
        self._player.restore(self.run.ts, self.run.driver.opening(self.run.ts), saved)

    def drop_bot(self) -> None:
        """Stop rerunning the bot. The journal's orders still go through the broker."""
        self._player.drop_bot()

    def play(self, until: int | None = None) -> Iterator[Progress]:
        """Replay every line, then the seconds up to `until`, which must add none."""
        for ts, group in groupby(self._records, key=itemgetter("ts")):
            second = list(group)
            yield from self._idle(ts - 1)
            self._player.load_second(ts, second)
            try:
                self._apply_events(ts, second)
            except (KeyError, TypeError, ValueError, OverflowError, OrderRejected):
                raise JournalMismatch(
                    ts, f"Second {ts} has an event that cannot have happened."
                ) from None
            self._check(second)
            if len(self._checked) >= _STRIDE or self._is_report_due():
                yield self._progress()
        if until is not None:
            self._player.load_second(until, [])
            yield from self._idle(until)
            if until > self.run.ts:
                self._advance(until)
                self._check([])
        yield self._progress()

    def check(self, until: int | None = None) -> None:
        for _ in self.play(until):
            pass

    def resume(self) -> Run:
        """After `play`, continue with the real bot, rebuilding it if it left the journal."""
        if self._bot is None:
            raise ValueError("A replay cannot be resumed without a bot.")
        run = self.run
        run.driver.player = self._bot
        if run.status == "running" and run.driver.built_ts is not None and not self._player.in_step:
            run.rebuild()
        return run

    def _idle(self, until: int) -> Iterator[Progress]:
        """Advance through seconds with no lines in steps, so the caller can renew its lease."""
        run = self.run
        while run.driver.interval and run.status == "running":
            restore = min((ts for ts in self.restores if ts > self._restored_ts), default=NEVER)
            if restore <= min(run.ts, until):
                self._restored_ts = restore
                if restore == run.ts and self._player.in_step and run.driver.built_ts is not None:
                    self._player.restore(run.ts, run.driver.opening(run.ts))
                continue
            ts = min(run.ts + self._stride * run.driver.interval, restore)
            if ts > until:
                return
            started = time.monotonic()
            self._advance(ts)
            self._check([])
            quick = time.monotonic() - started < _REPORT_EVERY_S / 2
            self._stride = min(self._stride * 2, _STRIDE) if quick else max(self._stride // 2, 1)
            if self._stride == _STRIDE or self._is_report_due():
                yield self._progress()

    def _is_report_due(self) -> bool:
        return time.monotonic() - self._reported_at > _REPORT_EVERY_S

    def _apply_events(self, ts: int, second: list[Record]) -> None:
        run = self.run
        if at_desk := [record for record in second if record["is"] in _DESK]:
            if run.desk_id is None or (ts - run.first_ts) % run.rules.desk_interval_s:
                raise ValueError
            run.open_second(ts)
            for record in at_desk:
                self._at_desk(ts, record)
        if ts >= run.first_ts:
            self._advance(ts)
        for record in second:
            kind = record["is"]
            if ts < run.first_ts and kind in ("built", "unbuilt", "stopped"):
                # Before the first second, one bot may be built, stopped and reinstated often.
                self._player.load_second(ts, [record])
                run.advance(ts)
            elif kind == "rebuild":
                run.rebuild()
            elif kind == "out_of_time":
                run.stop_calling()
            elif kind == "restored":
                run.note_restore(record["checkpoint"])
            elif kind == "disqualified":
                run.disqualify(record["reason"])
            elif kind == "reinstated":
                run.reinstate()

    def _advance(self, ts: int) -> None:
        self.run.advance(ts)
        if self.run.status == "running" and self.run.ts < ts:
            raise JournalMismatch(self.run.ts + 1, f"The tape stops at second {self.run.ts}.")

    def _at_desk(self, ts: int, record: Record) -> None:
        simulator = self.run.simulator
        if record["is"] == "dealt":
            simulator.desk_account.deal(ts, record["offer_id"], record["taker"])
        elif record["is"] == "refused":
            simulator.refuse(
                ts, record["offer_id"], OrderRejected(record["code"], record["message"])
            )
        elif self.run.version.offers_in_journal:
            simulator.desk_account.show(
                ts, list(map(Offer._make, record["added"])), record["removed"]
            )
        else:
            head = record["desk_log"]
            try:
                self.desk_log.read_to(head, self._desk_lines)
            except ValueError as fault:
                sentence = f"The desk's log is not the one named at second {ts}: it {fault}."
                raise JournalMismatch(ts, sentence) from None
            added, removed = changes(simulator.desk_account, ts, self.desk_log.offers)
            simulator.desk_account.show(ts, shuffled(added, self.run.seed), removed, head)

    def _check(self, second: list[Record]) -> None:
        written = self.run.journal.take()
        for found, due in zip_longest((record["line"] for record in second), written):
            if found != due:
                raise _mismatch(found, due)
        self._checked += written

    def _progress(self) -> Progress:
        if self._bot and self._player.in_step:
            self._bot.rest()
        rest, journal = self.run.take(), "".join(self._checked).encode()
        self._checked, self._reported_at = [], time.monotonic()
        return replace(rest, journal=journal)


def _read_start(start: Record | None, first_ts: int) -> tuple[int, str | None, list[str]]:
    """The engine's version, the bot's id at its desk, and the names of the rules it was shown."""
    if start is None or start["is"] != "start":
        raise JournalMismatch(first_ts, "The journal does not begin with its start record.")
    engine, desk_id = start.get("engine"), start.get("desk_id")
    if type(engine) is not int or engine < 1:
        raise JournalMismatch(first_ts, "The journal's start record names no engine version.")
    if start.get("format") != FORMAT or engine > ENGINE:
        raise InputError("This journal was written by a newer release of Zorlek.")
    names, known = start.get("rules", []), list(Rules.settings())
    if not isinstance(names, list) or any(name not in known for name in names):
        raise JournalMismatch(
            first_ts, "The journal's start record names a rule that does not exist."
        )
    return engine, desk_id if isinstance(desk_id, str) else None, names


def _read(lines: Iterable[bytes], ts: int) -> Iterator[Record]:
    for number, raw in enumerate(lines, 1):
        try:
            line = raw.decode("ascii")
            record = json.loads(line)
            if type(record["ts"]) is not int or type(record["is"]) is not str:
                raise TypeError
        except (ValueError, KeyError, TypeError, RecursionError):
            raise JournalMismatch(ts, f"Line {number} of the journal cannot be read.") from None
        ts = record["ts"]
        record["line"] = line
        if record["is"] == "orders":
            record["text"] = line.partition('"orders":')[2].rpartition(LINK)[0]
        elif record["is"] == "disqualified" and record.get("by") == "rules":
            record["is"] = "stopped"
        yield record


def _mismatch(found: str | None, due: str | None) -> JournalMismatch:
    ts = min(json.loads(line)["ts"] for line in (found, due) if line)
    has, gives = (
        printable(line.rpartition(LINK)[0]) + "}" if line else "nothing" for line in (found, due)
    )
    if has == gives:
        return JournalMismatch(
            ts, f"At second {ts} the journal's hash chain is broken, at {has:.300}."
        )
    return JournalMismatch(
        ts, f"At second {ts} the journal has {has:.300} but the replay gives {gives:.300}."
    )
