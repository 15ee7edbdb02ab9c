"""One bot on one tape. Backtests, trials, live runs, recoveries and audits are all this loop."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import itemgetter

import numpy as np

from arena.engine.calls import call_schedule
from arena.engine.calls.bars import BarFeed
from arena.engine.calls.driver import BotDriver, Stopped
from arena.engine.calls.losses import MAX_LOST, Losses
from arena.engine.calls.player import Player
from arena.engine.calls.reply_budget import ReplyBudget
from arena.engine.calls.shown_markets import ShownMarkets
from arena.engine.journal import FORMAT, Journal, Record
from arena.engine.results import Progress, Status, Summary
from arena.engine.simulator import Simulator
from arena.engine.trading.book import assume_depth
from arena.engine.versions import ENGINE, VERSIONS, EngineVersion
from arena.engine.window import TapePlace, Window
from arena.tape.block import COLUMNS, Block, TapeSource
from seasons.rules import DAY, HOUR, Rules
from zorlek.lib.errors import PlatformError

LONE_BOT_ID = "bot"


class Run:
    """The journal is the same however the run is split into calls of `advance`.

    After an exception the object is unusable: replay its stored journal to get a new one.
    """

    def __init__(
        self,
        tape: TapeSource,
        rules: Rules,
        seed: int,
        player: Player,
        *,
        desk_id: str | None = None,
        sample_every: int = HOUR,
        max_lost: Fraction = MAX_LOST,
        engine: int = ENGINE,
        shown_rules: Sequence[str] | None = None,
    ) -> None:
        """`engine` is the version whose behaviour it follows, from its first line to its last.

        `shown_rules` names the settings in `state.rules`, which are all of them in a new run. A
        bot can count or hash them, so a rerun must list what its first run listed.
        """
        self.rules, self.seed, self.desk_id, self.engine = rules, seed, desk_id, engine
        self.first_ts, self.last_ts = tape.first_ts, tape.last_ts
        self.ts = self.first_ts - 1  # the latest second that is complete
        self.status: Status = "running"
        self.restores: list[int] = []  # the seconds of the checkpoints its bot was restored from
        self.journal = Journal()
        settings, unlisted = rules.to_json(), self.version.shown_rules
        self.shown_rules = list(unlisted or shown_rules or settings)
        start: Record = {
            "format": FORMAT,
            "engine": engine,
            "last_ts": self.last_ts,
            "desk_id": desk_id,
        }
        if not unlisted:
            start["rules"] = self.shown_rules
        self.journal.write(self.ts, "start", **start)
        self.simulator = Simulator(tape, rules, desk_id, self.journal, sample_every)
        self._losses = Losses(max_lost)
        shown = ShownMarkets(self.simulator.book, tape.signals, self.first_ts)
        opening = {
            "end_ts": self.last_ts,
            "seed": seed,
            "rules": {name: settings[name] for name in self.shown_rules},
            "bot_id": desk_id or LONE_BOT_ID,
            "bars": BarFeed(tape, shown),
        }
        budget = ReplyBudget(self.first_ts, self.version.limits_replies)
        self.driver = BotDriver(
            player, tape, opening, self.simulator, shown, self.journal, self._losses, budget
        )
        self._tape = tape
        self._blocks: Iterator[Block] = iter(())
        self._block: Block | None = None
        self._window: Window | None = None
        self._calls: list[call_schedule.Call] = []
        self._played = 0
        self._latest_call = self.ts
        self._fills = 0
        self._verdict: tuple[str | None, str] = (None, "")

    @property
    def version(self) -> EngineVersion:
        return VERSIONS[self.engine]

    def advance(self, until: int, deadline: float = 0.0) -> None:
        """Complete every second up to `until`, or as many as the tape has sealed.

        With a `deadline` on the monotonic clock, it stops at the first call that ends after that.
        """
        calls = self.driver.calls, self.driver.interval
        try:
            self._advance(min(until, self.last_ts), deadline)
        except Stopped as stop:
            self._stop(stop.ts, stop.reason, stop.sentence)
        if calls != (self.driver.calls, self.driver.interval):
            self.driver.player.rest()

    def play(self) -> Iterator[Progress]:
        """Run to the end of a finished tape, in steps that keep memory flat."""
        while self.status == "running":
            before = self.ts
            self.advance(before + min(DAY, HOUR * self.driver.interval))
            if (
                self.ts == before
                and self.status == "running"
                and self._window_at(before + 1) is None
            ):
                raise PlatformError(f"The tape stops at second {before}, before its end.")
            yield self.take()

    def open_second(self, ts: int) -> None:
        """Run second `ts` up to the point where the desk clears. `advance` completes it."""
        self.advance(ts - 1)
        if self.status == "running":
            window = self._window_at(ts)
            if window is None:
                raise PlatformError(f"The desk cannot clear second {ts}, which is not sealed.")
            self.simulator.open(ts, window.stop_after(ts))

    def rebuild(self) -> None:
        """Build the bot afresh for its next call, which it does not lose."""
        self.journal.write(self.ts, "rebuild")
        self.driver.discard()

    def stop_calling(self) -> None:
        """The bot has used up `max_run_minutes`. Its holdings are valued to the tape's end."""
        if self.status == "running" and self.driver.out_of_time_ts is None:
            self.journal.write(self.ts, "out_of_time")
            self.simulator.withdraw(self.ts)
            self.driver.discard()
            self.driver.out_of_time_ts = self.ts

    def note_restore(self, checkpoint_ts: int) -> None:
        """Journal a restore from that checkpoint, so that a rerun restores the bot there too."""
        if type(checkpoint_ts) is not int or not self.first_ts <= checkpoint_ts <= self.ts:
            raise ValueError("The checkpoint is not from a second that the run has completed.")
        self.journal.write(self.ts, "restored", checkpoint=checkpoint_ts)
        self.restores = sorted({*self.restores, checkpoint_ts})

    def disqualify(self, reason: str) -> None:
        """A maintainer's decision. The journal of a run that is not running stays as it is."""
        if self.status == "running":
            self._stop(self.ts, reason, "A maintainer disqualified the bot.", by="maintainer")

    def reinstate(self) -> None:
        """Go on from the second at which the run stopped, with the bot built afresh."""
        if self.status == "disqualified":
            self.journal.write(self.ts, "reinstated")
            self._losses.forgive()
            self.status, self._verdict = "running", (None, "")
            if self.ts == self.last_ts:
                self._end()

    def take(self) -> Progress:
        """Return and clear the progress made since the last call."""
        account, desk = self.simulator.account, self.simulator.desk_account
        valuations, journal = self.simulator.valuations, "".join(self.journal.take()).encode()
        paid = self.simulator.ledger.take_paid()
        progress = Progress(journal, account.fills, desk.deals, desk.chat, valuations.samples, paid)
        self._fills += len(account.fills)
        account.fills, desk.deals, desk.chat, valuations.samples = [], [], [], []
        return progress

    def summary(self) -> Summary:
        account, valuations, driver = self.simulator.account, self.simulator.valuations, self.driver
        fills, totals = self._fills + len(account.fills), self.simulator.ledger.totals()
        return Summary(
            status=self.status,
            reason=self._verdict[0],
            sentence=self._verdict[1],
            reached_ts=self.ts,
            built_ts=driver.built_ts,
            out_of_time_ts=driver.out_of_time_ts,
            tick_interval=driver.interval or None,
            calls=driver.calls,
            lost=self._losses.count,
            lost_allowed=self._losses.allowed(driver.max_calls(self.ts)),
            losses=dict(self._losses.sentences),
            fills=fills,
            rejections=dict(sorted(self.simulator.rejections.items())),
            rejection_examples=dict(self.simulator.rejection_examples),
            cash=account.cash,
            equity=valuations.equity(),
            unpaid=valuations.unpaid(self._tape.markets, self.ts),
            unscored=valuations.unscored(self.simulator.desk_account.gain),
            fees=account.fees,
            closes=list(valuations.closes),
            trading_days=valuations.trading_days,
            journal_hash=self.journal.head,
            ledger=totals if self.simulator.ledger.fills == fills else None,
        )

    def tape_place(self) -> TapePlace:
        if self._window is None:
            raise ValueError("The run has yet to complete a second.")
        latest_call = self._calls[self._played - 1][0] if self._played else self._latest_call
        return self._window.place_after(self.ts, latest_call)

    def continue_from(self, place: TapePlace) -> None:
        """For a run loaded from a snapshot: go on as if the tape had been cut after this second."""
        rows, self._latest_call = place.rows, place.latest_call
        if "serial" not in rows:  # checkpoint 1, whose bot knows markets by the tape's numbers
            entered = np.full(len(rows["ts"]), self.first_ts)
            rows = rows | {"serial": rows["market"], "entered_ts": entered}
            place = place._replace(rows=rows, next_serial=len(self._tape.markets))
        empty = Block(self.ts + 1, self.ts, **{name: rows[name][:0] for name in COLUMNS})
        self._window = Window(empty, place)
        self.simulator.enter(self._window)
        self.simulator.broker.index_markets()

    def _advance(self, until: int, deadline: float) -> None:
        if self.status == "running" and not self.driver.interval:
            self.driver.start()
        while self.status == "running" and self.ts < until:
            window = self._window_at(self.ts + 1)
            if window is None:
                return
            ts = min(until, window.last_ts)
            start, self._played = self._played, self._calls_to(ts)
            if start < self._played:
                paused_ts = self.driver.play(self._calls[start : self._played], deadline)
                if paused_ts is not None:
                    ts = until = paused_ts
                    self._played = self._calls_to(ts)
            self.simulator.reach(ts, window.stop_after(ts))
            self.ts = ts
            if ts == self.last_ts:
                if verdict := self._losses.verdict(self.driver.max_calls(ts)):
                    raise Stopped(ts, "runtime_failure", verdict)
                self._end()

    def _calls_to(self, ts: int) -> int:
        return bisect_right(self._calls, ts, key=itemgetter(0))

    def _window_at(self, ts: int) -> Window | None:
        """`ts` is in the current window or is the second after it."""
        if self._window and ts <= self._window.last_ts:
            return self._window
        if self._block is None or ts > self._block.last_ts:
            self._block = next(self._blocks, None)
            if self._block is None:  # a live tape may have grown since
                self._blocks = self._tape.blocks(ts)
                self._block = next(self._blocks, None)
            if self._block is None:
                return None
        if self._calls:
            self._latest_call, _, _ = self._calls[-1]
        if self._window:
            before = self._window.place_after(ts - 1, self._latest_call)
        else:
            before = TapePlace({}, self.first_ts, self._latest_call)
        interval = self.driver.interval
        last_ts = min(self._block.last_ts, ts + call_schedule.MAX_CALLS * interval - 1)
        block = assume_depth(self._block.between(ts, last_ts), self.rules.unknown_depth)
        window = self._window = Window(block, before)
        self._calls = call_schedule.calls_in(window, self.first_ts, interval, self._latest_call)
        self._played = 0
        self.simulator.enter(window)
        self.driver.enter(window)
        return window

    def _stop(self, ts: int, reason: str, sentence: str, by: str = "rules") -> None:
        if self._window:
            self.simulator.reach(ts, self._window.stop_after(ts))
        self.ts, self._played = ts, self._calls_to(ts)
        self.simulator.withdraw(ts)
        self.driver.discard()
        self.journal.write(ts, "disqualified", reason=reason, by=by)
        self.status, self._verdict = "disqualified", (reason, sentence)

    def _end(self) -> None:
        self.journal.write(self.ts, "end", calls=self.driver.calls, lost=self._losses.count)
        self.status = "finished"
