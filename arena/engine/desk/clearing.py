"""The desk, where an arena's bots trade with each other.

Offers and acceptances are in each run's `DeskAccount`. The desk itself keeps only its log.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from arena.engine.desk.account import GONE
from arena.engine.desk.log import DeskLog, changes, shuffle_key, shuffled
from arena.engine.run import Run
from arena.engine.trading.validation import OrderRejected

Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # the type of `map`


class Desk:
    def __init__(self, runs: Sequence[Run], each: Each = map, log: DeskLog | None = None) -> None:
        """The runs share a tape, rules and a seed. `each` may be a thread pool's `map`.

        Pass the desk's `log` when the runs are resumed.
        """
        self.log = log or DeskLog()
        self._runs = runs
        self._each = each
        self._first_ts, self._last_ts = runs[0].first_ts, runs[0].last_ts
        self._interval, self._seed = runs[0].rules.desk_interval_s, runs[0].seed

    @property
    def running(self) -> list[Run]:
        return [run for run in self._runs if run.status == "running"]

    def advance(self, until: int, deadline: float = 0.0) -> None:
        """Bring every running bot to the end of second `until`, which must be sealed.

        With a `deadline` on the monotonic clock, it stops at the first clearing after that.
        """
        until = min(until, self._last_ts)
        ts = max(run.ts for run in self._runs)
        # A reinstated bot first catches up with the others, without the clearings that it missed.
        self._step_all(Run.advance, min(ts, until))
        while self.running and (ts := self._next_clearing(ts)) <= until:
            self._step_all(Run.open_second, ts)
            self._settle(ts)
            self._show(ts)
            if deadline and time.monotonic() > deadline:
                until = ts
        self._step_all(Run.advance, until)

    def _step_all(self, step: Callable[[Run, int], None], ts: int) -> None:
        list(self._each(lambda run: step(run, ts), self.running))

    def _next_clearing(self, after: int) -> int:
        """Clearings at which no bot can have done anything new are skipped."""
        acts = [run.simulator.desk_account.acted_at for run in self._runs]
        for run in self.running:
            acts += [run.simulator.orders_at, run.driver.next_call(run.ts) + run.simulator.delay]
        clearings = (ts + (self._first_ts - ts) % self._interval for ts in acts)
        return min(ts for ts in clearings if ts > after)

    def _settle(self, ts: int) -> None:
        runs = {run.desk_id: run for run in self.running}
        wanted = [
            (o, run) for run in runs.values() for o in run.simulator.desk_account.accepting.values()
        ]
        for offer, run in sorted(
            wanted, key=lambda pair: shuffle_key(self._seed, pair[0], pair[1].desk_id)
        ):
            owner, taker = runs.get(offer.from_bot), run.simulator.desk_account
            if owner is None or offer.id not in owner.simulator.desk_account.offers:
                run.simulator.refuse(ts, offer.id, GONE)
                continue
            try:
                taker.require_can_accept(offer)
            except OrderRejected as why:
                run.simulator.refuse(ts, offer.id, why)
                continue
            owner.simulator.desk_account.deal(ts, offer.id, str(run.desk_id))
            taker.deal(ts, offer.id, str(run.desk_id))

    def _show(self, ts: int) -> None:
        running = self.running
        accounts = [run.simulator.desk_account for run in running]
        offers = {
            o.id: o for account in accounts for o in account.offers.values() if o.expires_at > ts
        }
        in_order = {offer.id: offer for offer in shuffled(offers.values(), self._seed)}
        head = ""
        for run, account in zip(running, accounts, strict=True):
            added, removed = changes(account, ts, in_order)
            if not (added or removed):
                continue
            if run.version.offers_in_journal:
                account.show(ts, added, removed)
                continue
            # Only when a bot is shown something: which idle clearings are visited depends on where
            # the tape was cut, and the log must not.
            if not head:
                self.log.write(ts, offers)
                head = self.log.journal.head
            account.show(ts, added, removed, head)
