"""Replays a run from its journal, for verifying, audits, second trial runs and recovery.

The broker takes the journalled orders and outside events, and must write the same journal.
"""

import json
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, groupby, zip_longest
from operator import itemgetter

from arena.engine.desk_account import Offer
from arena.engine.journal import ENGINE, FORMAT, LINK, Record
from arena.engine.losses import MAX_LOST
from arena.engine.player import Player
from arena.engine.replay_player import Divergence, ReplayPlayer
from arena.engine.results import Progress
from arena.engine.run import Run
from arena.engine.validation import Rejected
from arena.tape.block import TapeSource
from seasons.rules import HOUR, Rules
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable

_DESK = ("dealt", "refused", "shown")
_STRIDE = 600  # calls between two reports of progress


class Mismatch(Exception):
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
    ) -> None:
        """`bot` is rerun beside the journal, from its first build at or after `bot_from`."""
        records = _read(lines, tape.first_ts - 1)
        start = next(records, None)
        if start is None or start["is"] != "start":
            raise Mismatch(tape.first_ts, "The journal does not begin with its start record.")
        engine = start.get("engine")
        if type(engine) is not int or engine < 1:
            raise Mismatch(tape.first_ts, "The journal's start record names no engine version.")
        if start.get("format") != FORMAT or engine > ENGINE:
            raise InputError("This journal was written by a newer release of Zorlek.")
        self._records = chain([start], records)
        self._bot = bot
        self._player = ReplayPlayer(bot, bot_from)
        desk_id = start.get("desk_id")
        self.run = Run(
            tape,
            rules,
            seed,
            self._player,
            desk_id=desk_id if isinstance(desk_id, str) else None,
            sample_every=sample_every,
            max_lost=max_lost,
            engine=engine,
        )
        self._checked: list[str] = []

    @property
    def divergence(self) -> Divergence | None:
        return self._player.divergence

    def play(self, until: int | None = None) -> Iterator[Progress]:
        """Replay every line, then the seconds up to `until`, which must add none."""
        for ts, group in groupby(self._records, key=itemgetter("ts")):
            second = list(group)
            yield from self._idle(ts - 1)
            self._player.load_second(ts, second)
            try:
                self._apply_events(ts, second)
            except (KeyError, TypeError, ValueError, OverflowError, Rejected):
                raise Mismatch(ts, f"Second {ts} has an event that cannot have happened.") from None
            self._check(second)
            if len(self._checked) >= _STRIDE:
                yield self._progress()
        if until is not None and until > self.run.ts:
            yield from self._idle(until)
            self._player.load_second(until, [])
            self._advance(until)
            self._check([])
        yield self._progress()

    def check(self, until: int | None = None) -> None:
        for _ in self.play(until):
            pass

    def resume(self) -> Run:
        """After `play`, continue with the real bot, rebuilding it if it left the journal."""
        if self._bot is None:
            raise ValueError("A replay without a bot has none to go on with.")
        run = self.run
        run.driver.player = self._bot
        if run.status == "running" and run.driver.built_ts is not None and not self._player.in_step:
            run.rebuild()
        return run

    def _idle(self, until: int) -> Iterator[Progress]:
        """Advance through seconds with no lines in steps, so the caller can renew its lease."""
        run = self.run
        while run.driver.interval and run.status == "running":
            ts = run.ts + _STRIDE * run.driver.interval
            if ts >= until:
                return
            self._advance(ts)
            self._check([])
            yield self._progress()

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
            elif kind == "disqualified":
                run.disqualify(record["reason"])
            elif kind == "reinstated":
                run.reinstate()

    def _advance(self, ts: int) -> None:
        self.run.advance(ts)
        if self.run.status == "running" and self.run.ts < ts:
            raise Mismatch(self.run.ts + 1, f"The tape stops at second {self.run.ts}.")

    def _at_desk(self, ts: int, record: Record) -> None:
        simulator = self.run.simulator
        if record["is"] == "dealt":
            simulator.desk_account.deal(ts, record["offer_id"], record["taker"])
        elif record["is"] == "refused":
            simulator.refuse(ts, record["offer_id"], Rejected(record["code"], record["message"]))
        else:
            simulator.desk_account.show(
                ts, list(map(Offer._make, record["added"])), record["removed"]
            )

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
        self._checked = []
        return Progress(journal, rest.fills, rest.deals, rest.chat, rest.valuations)


def _read(lines: Iterable[bytes], ts: int) -> Iterator[Record]:
    for number, raw in enumerate(lines, 1):
        try:
            line = raw.decode("ascii")
            record = json.loads(line)
            if type(record["ts"]) is not int or type(record["is"]) is not str:
                raise TypeError
        except (ValueError, KeyError, TypeError, RecursionError):
            raise Mismatch(ts, f"Line {number} of the journal cannot be read.") from None
        ts = record["ts"]
        record["line"] = line
        if record["is"] == "orders":
            record["text"] = line.partition('"orders":')[2].rpartition(LINK)[0]
        elif record["is"] == "disqualified" and record.get("by") == "rules":
            record["is"] = "stopped"
        yield record


def _mismatch(found: str | None, due: str | None) -> Mismatch:
    ts = min(json.loads(line)["ts"] for line in (found, due) if line)
    has, gives = (
        printable(line.rpartition(LINK)[0]) + "}" if line else "nothing" for line in (found, due)
    )
    if has == gives:
        return Mismatch(ts, f"At second {ts} the journal's hash chain is broken, at {has:.300}.")
    return Mismatch(
        ts, f"At second {ts} the journal has {has:.300} but the replay gives {gives:.300}."
    )
