"""`dataset`: features as a bot would have seen them, with labels and when those became known."""

from collections.abc import Callable, Mapping
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

from arena.backtest import backtest
from arena.sandbox.inprocess import InProcessBot
from arena.tape.block import UNRESOLVED, TapeSource, event_of
from seasons.rules import HOUR, MINUTE, ONE
from zorlek.lib.errors import InputError
from zorlek.research.backtests.conditions import conditions_of
from zorlek.research.backtests.tapes import Moment, Tape
from zorlek.research.bots.classes import empty_package
from zorlek.sdk import State

Features = Callable[[State, str], Mapping[str, Any] | None]

MAX_ROWS = 2_000_000
_OWN_COLUMNS = ("ts", "market_id", "event", "payout", "payout_ts")
_ROWS_A_MARKET = 10


def dataset(
    features: Features,
    tape: Tape | None = None,
    *,
    every: int | None = None,
    start: Moment = None,
    stop: Moment = None,
) -> pa.Table:
    """A row for each open market at each call, from `features(state, market_id)`.

    Calls are `every` seconds apart, which should be the bot's `tick_interval`. By default that is
    an hour, or a minute where markets are short. `features` returns a dict, or None for no row.
    `payout` is what the market paid and `payout_ts` when. Both are null if it had not by the end.
    """
    if every is not None and not (isinstance(every, int) and every >= 1):
        raise InputError(f"every must be a whole number of seconds from 1 up, not {every!r}.")
    conditions = conditions_of(tape, start, stop)
    payouts, lifetime = _payouts(conditions.tape)
    player = _Observer(features, every or (HOUR if lifetime >= _ROWS_A_MARKET * HOUR else MINUTE))
    with player:
        done = backtest(conditions.tape, conditions.rules, 0, {"bot": player}, lambda *_: None)
    if player.error:
        raise player.error
    if done.summaries["bot"].reason:
        raise InputError(f"features broke a rule for bots. {done.summaries['bot'].sentence}")
    ts, ids, rows = zip(*player.rows, strict=True) if player.rows else ((), (), ())
    labels = [payouts.get(market_id, (None, None)) for market_id in ids]
    names = dict.fromkeys(name for row in rows for name in row)
    if taken := names.keys() & _OWN_COLUMNS:
        raise InputError(f"dataset has a column {min(taken)} of its own. Rename that feature.")
    markets = conditions.tape.markets
    return pa.table(
        {
            "ts": pa.array(ts, pa.int64()),
            "market_id": pa.array(ids, pa.string()),
            "event": pa.array([event_of(each, markets) for each in ids], pa.string()),
            **{name: [row.get(name) for row in rows] for name in names},
            "payout": pa.array([payout for payout, _ in labels], pa.float64()),
            "payout_ts": pa.array([known for _, known in labels], pa.int64()),
        }
    )


class _Observer(InProcessBot):
    """A bot that never trades, on the real engine, so that it sees just what a bot sees."""

    def __init__(self, features: Features, every: int) -> None:
        super().__init__(empty_package(type(self)))
        self.tick_interval = every
        self.rows: list[tuple[int, str, dict[str, Any]]] = []
        self.error: Exception | None = None
        self._features = features

    def on_tick(self, state: State) -> None:
        if self.error:
            return
        try:
            for market_id, tick in state.ticks.items():
                if tick.payout is None and (row := self._features(state, market_id)) is not None:
                    self.rows.append((state.ts, market_id, dict(row)))
            if len(self.rows) > MAX_ROWS:
                raise InputError(f"A dataset has at most {MAX_ROWS:,} rows. Raise every.")
        except Exception as error:
            self.error = error  # a bot would only lose the call, and the rows would have a gap

    def _new_bot(self) -> Any:
        return self


def _payouts(tape: TapeSource) -> tuple[dict[str, tuple[float, int]], float]:
    """Each market's payout with its second, and how long the median market is on the tape."""
    ids, payouts = list(tape.markets), {}
    first, last = np.full(len(ids), tape.last_ts), np.full(len(ids), tape.last_ts)
    for block in tape.blocks():
        np.minimum.at(first, block.market, block.ts)
        for row in np.flatnonzero(block.payout != UNRESOLVED):
            last[block.market[row]] = block.ts[row]
            payouts[ids[block.market[row]]] = float(block.payout[row] / ONE), int(block.ts[row])
    return payouts, median((last - first).tolist())
