"""The desk, where an arena's bots trade with each other.

It stores nothing itself: offers and acceptances are in each run's `DeskAccount`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256

from arena.engine.desk_account import GONE, DeskAccount, Offer
from arena.engine.run import Run
from arena.engine.validation import Rejected

Each = Callable[[Callable[[Run], None], Iterable[Run]], Iterator[None]]


class Desk:
    def __init__(self, runs: Sequence[Run], each: Each = map) -> None:
        """The runs share a tape, rules and a seed. `each` may be a thread pool's `map`."""
        self._runs = runs
        self._each = each
        self._first_ts, self._last_ts = runs[0].first_ts, runs[0].last_ts
        self._interval, self._seed = runs[0].rules.desk_interval_s, runs[0].seed

    @property
    def running(self) -> list[Run]:
        return [run for run in self._runs if run.status == "running"]

    def advance(self, until: int) -> None:
        """Bring every running bot to the end of second `until`, which must be sealed."""
        until = min(until, self._last_ts)
        ts = max(run.ts for run in self._runs)
        # A reinstated bot first catches up with the others, without the clearings that it missed.
        self._step_all(Run.advance, min(ts, until))
        while self.running and (ts := self._next_clearing(ts)) <= until:
            self._step_all(Run.open_second, ts)
            self._settle(ts)
            self._show(ts)
        self._step_all(Run.advance, until)

    def _step_all(self, step: Callable[[Run, int], None], ts: int) -> None:
        list(self._each(lambda run: step(run, ts), self.running))

    def _next_clearing(self, after: int) -> int:
        """Clearings at which no bot can have done anything new are skipped."""
        acts = [run.simulator.desk_account.acted_at for run in self._runs]
        for run in self.running:
            acts += [run.simulator.orders_at, run.driver.next_call(run.ts) + 1]
        clearings = (ts + (self._first_ts - ts) % self._interval for ts in acts)
        return min(ts for ts in clearings if ts > after)

    def _settle(self, ts: int) -> None:
        runs = {run.desk_id: run for run in self.running}
        wanted = [
            (o, run) for run in runs.values() for o in run.simulator.desk_account.accepting.values()
        ]
        for offer, run in sorted(
            wanted, key=lambda pair: self._shuffle_key(pair[0], pair[1].desk_id)
        ):
            owner, taker = runs.get(offer.from_bot), run.simulator.desk_account
            if owner is None or offer.id not in owner.simulator.desk_account.offers:
                run.simulator.refuse(ts, offer.id, GONE)
                continue
            try:
                taker.require_can_accept(offer)
            except Rejected as why:
                run.simulator.refuse(ts, offer.id, why)
                continue
            owner.simulator.desk_account.deal(ts, offer.id, str(run.desk_id))
            taker.deal(ts, offer.id, str(run.desk_id))

    def _show(self, ts: int) -> None:
        desk_accounts: list[DeskAccount] = [run.simulator.desk_account for run in self.running]
        offers = [
            o
            for desk_account in desk_accounts
            for o in desk_account.offers.values()
            if o.expires_at > ts
        ]
        offers.sort(key=self._shuffle_key)
        alive = {offer.id for offer in offers}
        for desk_account in desk_accounts:
            me, shown = desk_account.bot_id, desk_account.shown
            added = [
                o for o in offers if o.id not in shown and o.from_bot != me and o.to in (None, me)
            ]
            removed = [o.id for o in shown.values() if o.id not in alive and o.expires_at > ts]
            if added or removed:
                desk_account.show(ts, added, removed)

    def _shuffle_key(self, offer: Offer, bot_id: str | None = "") -> bytes:
        """A seeded random sort key, so that neither speed nor a bot's name wins priority."""
        return sha256(f"{self._seed}\n{offer.id}\n{bot_id}".encode()).digest()
