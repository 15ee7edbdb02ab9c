"""Calls the bot, passes its orders to the simulator, and builds it again when it dies."""

from time import monotonic
from typing import Any

from arena.engine.calls.call_schedule import Call, pack
from arena.engine.calls.losses import Losses
from arena.engine.calls.player import Killed, Player, Violation
from arena.engine.calls.replies import Failed, read_answer, read_interval
from arena.engine.calls.reply_budget import OverBudget, ReplyBudget, only_cancels
from arena.engine.calls.shown_markets import ShownMarkets
from arena.engine.journal import Journal
from arena.engine.simulator import Simulator
from arena.engine.window import NEVER, Window
from arena.tape.block import TapeSource, round_up
from zorlek.sdk.history import PAGE, History
from zorlek.sdk.wire import News, Opening

DOWNTIME = 30  # seconds of tape after a kill in which calls are lost


class Stopped(Exception):
    """An automatic disqualification at second `ts`."""

    def __init__(self, ts: int, reason: str, sentence: str) -> None:
        self.ts, self.reason, self.sentence = ts, reason, sentence


class BotDriver:
    def __init__(
        self,
        player: Player,
        tape: TapeSource,
        opening: Opening,
        simulator: Simulator,
        shown: ShownMarkets,
        journal: Journal,
        losses: Losses,
        budget: ReplyBudget,
    ) -> None:
        self.player = player
        self.interval = 0  # read once, from the first build
        self.calls = 0
        self.built_ts: int | None = None  # None while there is no bot
        self.out_of_time_ts: int | None = None  # after which it is no longer called
        self._first_ts, self._last_ts = tape.first_ts, tape.last_ts
        self._step, self._shown = tape.step, shown
        self._opening, self._simulator = opening, simulator
        self._journal, self._losses, self._budget = journal, losses, budget
        # The bot's own history, for the next build of it.
        self._history = History({}, [])
        self._markets_shown = False  # to this build
        self._down_until = -NEVER
        self._fast_until = -NEVER  # until then, a call needs only its changed rows

    def start(self) -> None:
        """Make the first build. If it fails there is no call interval, so the run stops."""
        try:
            failure = self._build(self._first_ts)
        except Violation as violation:
            raise Stopped(self._first_ts - 1, violation.reason, violation.sentence) from None
        if failure:
            raise Stopped(
                self._first_ts - 1, "runtime_failure", f"The bot never started. {failure}"
            )

    def enter(self, window: Window) -> None:
        self._shown.enter(window)
        self._fast_until = -NEVER

    def discard(self) -> None:
        """The next call builds the bot afresh."""
        self.built_ts = None
        self._fast_until = -NEVER

    def opening(self, ts: int) -> Opening:
        """What the bot is built with at second `ts`."""
        return {**self._opening, "ts": ts, "history": self._history.calls}

    def next_call(self, ts: int) -> int:
        """The first second after `ts` at which a call may be due."""
        return ts + 1 + (self._first_ts - ts - 1) % (self.interval or 1)

    def max_calls(self, ts: int) -> int:
        """How many calls the whole run has if every one after second `ts` falls due."""
        ts = ts if self.out_of_time_ts is None else self.out_of_time_ts
        return self.calls + len(range(self.next_call(ts), self._last_ts + 1, self.interval or 1))

    def play(self, calls: list[Call], deadline: float) -> int | None:
        """Make these calls. This is the engine's hot loop.

        If a `deadline` on the monotonic clock passes, it stops, and returns its last call's second.
        """
        if self.out_of_time_ts is not None:
            self._skip(calls)
            return None
        simulator, call = self._simulator, self.player.call
        account, resting = simulator.account, simulator.broker.orders
        write, remember = self._journal.unlinked.append, self._history.calls.append
        for ts, rows, stop in calls:
            if resting or ts >= simulator.due:
                simulator.reach(ts, stop)
            self.calls += 1
            try:
                if ts <= self._fast_until:
                    news = simulator.news() if account.changed else None
                elif shown := self._prepare(ts, rows, stop):
                    rows, news = shown
                    remember = self._history.calls.append
                elif deadline and monotonic() > deadline:  # a build that fails can be slow too
                    return ts
                else:
                    continue
                remember((ts, rows))
                if reply := call(ts, rows, news):
                    answer = read_answer(reply)
                    if answer.orders:
                        if not self._budget.covers(ts, len(answer.orders_json)):
                            raise only_cancels(answer, simulator.cancel_targets)
                        write(f'{{"ts":{ts},"is":"orders","orders":{answer.orders_json}')
                        simulator.submit(ts, answer.orders)
                    if answer.chat:
                        simulator.desk_account.say(ts, answer.chat)
            except OverBudget as over:
                self._limit(ts, over)
            except Failed as failure:
                self._lose(ts, "error", str(failure))
            except Killed as kill:
                self._go_down(ts)
                self._lose(ts, kill.cause, kill.sentence)
            except Violation as violation:
                raise Stopped(ts, violation.reason, violation.sentence) from None
            if deadline and monotonic() > deadline:
                return ts
        return None

    def _skip(self, calls: list[Call]) -> None:
        """With no bot to show them to, paid markets must still leave, or they would pile up."""
        for ts, _, stop in calls:
            if ts >= self._shown.next_change():
                self._simulator.reach(ts, stop)
                self._update_markets(ts, False)

    def _limit(self, ts: int, over: OverBudget) -> None:
        simulator, kept = self._simulator, over.kept
        self._journal.write(ts, "limited", dropped=over.dropped, digest=over.digest)
        if kept.orders:
            self._budget.spend(ts, len(kept.orders_json))
            self._journal.write(ts, "orders", orders=kept.orders)
            simulator.submit(ts, kept.orders)
        if over.dropped:
            simulator.report_dropped(over.dropped)
        if kept.chat:
            simulator.desk_account.say(ts, kept.chat)

    def _update_markets(self, ts: int, whole: bool) -> dict[str, Any]:
        for market_id in self._shown.leaving:
            self._simulator.forget(market_id)
        return self._shown.update(ts, whole)

    def _prepare(self, ts: int, rows: bytes, stop: int) -> tuple[bytes, News | None] | None:
        """Build the bot, and add markets, signals or all rows, as needed. None is a lost call."""
        if self.built_ts is None:
            failure = self._build(ts) if ts > self._down_until else None
            if self.built_ts is None:
                self._lose(ts, "down", failure)
                return None
        simulator, whole = self._simulator, not self._markets_shown
        extras = self._update_markets(ts, whole)
        if whole:
            extras |= simulator.desk_account.news()
        place = len(self._history.calls) % PAGE
        if not place:
            self._history = self._history.trimmed()
        if whole or not place:
            rows = pack(simulator.book.window, simulator.book.window.latest(stop))
        self._markets_shown = True
        self._fast_until = min(ts + (PAGE - place) * self.interval, self._shown.next_change()) - 1
        # Even empty news would tell a bot that a signal which it may not see has changed.
        has_news = extras or simulator.account.changed
        return rows, simulator.news(whole, extras or None) if has_news else None

    def _build(self, ts: int) -> str | None:
        """Returns why it failed, if it did."""
        try:
            interval = read_interval(self.player.build(ts, self.opening(ts)))
        except (Failed, Killed) as failure:
            cause = failure.cause if isinstance(failure, Killed) else "error"
            self._journal.write(self._logged(ts), "unbuilt", cause=cause)
            self._go_down(ts)
            return str(failure)
        interval = round_up(interval, self._step)
        self._journal.write(self._logged(ts), "built", tick_interval=self.interval or interval)
        self.interval = self.interval or interval
        self.built_ts, self._markets_shown = ts, False
        return None

    def _logged(self, ts: int) -> int:
        # The first build comes before the first second.
        return ts if self.interval else ts - 1

    def _go_down(self, ts: int) -> None:
        self.discard()
        self._down_until = ts + DOWNTIME

    def _lose(self, ts: int, cause: str, sentence: str | None) -> None:
        self._losses.add(sentence)
        self._journal.write(ts, "lost", cause=cause)
        if verdict := self._losses.verdict(self.max_calls(ts)):
            raise Stopped(ts, "runtime_failure", verdict)
