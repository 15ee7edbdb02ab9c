"""One built bot's side of the wire: the same code in the sandbox and in-process."""

import numbers
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from zorlek.sdk.bars import Bars, no_bars
from zorlek.sdk.hashing import SteadyRandom
from zorlek.sdk.history import PAGE, History
from zorlek.sdk.orders import Order
from zorlek.sdk.packing import apply_rows, json_of
from zorlek.sdk.plots import Plotted
from zorlek.sdk.records import Market, Rules, Tick
from zorlek.sdk.state import AccountView, Context, State
from zorlek.sdk.wire import (
    MAX_ITEMS,
    MAX_REPLY,
    WHOLE_TAPE,
    News,
    Opening,
    as_written,
    encode,
    encoder,
)

MAX_INTERVAL = 10**9
_PICKLE_CURE = (
    " It loads a pickle of a class from the script that saved it. Move that class to a module of "
    "the package, and import it in the bot before loading."
)
_encode = encoder(as_written)


class Session:
    """Turns what the engine sends into `on_tick` calls, and their results into replies.

    `MemoryError`, `SystemExit` and `KeyboardInterrupt` pass through, since they end the bot.
    Any other exception is printed to stderr and loses one call.
    """

    def __init__(self, opening: Opening, folder: str, on_lookahead: Callable[[str], None]) -> None:
        self.ts: int = opening["ts"]
        self.seed: int = opening["seed"]
        self._plotted = Plotted()
        self._folder = folder
        self._ids: dict[int, str] = {}
        self._ticks: dict[str, Tick] = {}
        self._history = History(self._ids, list(opening["history"]))
        self._account = AccountView(0, 0, {}, [], {}, [], [])
        self._said: list[str] = []
        self._context = Context(
            end_ts=opening["end_ts"],
            seed=self.seed,
            rng=SteadyRandom(self.seed),
            rules=Rules(opening["rules"]),
            bot_id=opening["bot_id"],
            markets={},
            offers=[],
            own_offers=[],
            said=self._said,
            bars=Bars(opening.get("bars", no_bars)),
            plotted=self._plotted,
            clock=lambda: self.ts,
            on_lookahead=on_lookahead,
        )

    def start(self, build: Callable[[], Any]) -> bytes:
        """`build` imports the package and returns an instance of its entry point."""
        try:
            bot = build()
            self._on_tick = bot.on_tick
            interval = getattr(bot, "tick_interval", 1)
        except (MemoryError, SystemExit, KeyboardInterrupt):
            raise
        except BaseException as error:
            return self._raised(error)
        if not _is_interval(interval):
            return _failed(f"tick_interval must be a whole number from 1 up, not {interval!r:.40}.")
        return encode({"ready": int(interval)}).encode()

    def call(self, ts: int, rows: bytes, news: News | None) -> bytes:
        self.ts = ts
        history = self._history
        if not len(history.calls) % PAGE:
            history = self._history = history.trimmed()
        history.calls.append((ts, rows))
        account = self._account
        if news is not None:
            cash, reserved, moved, orders, left, fills, rejections, extras = news
            positions = account.positions | moved
            if orders is None:
                orders, left = account.orders, account.remaining | left
            if extras is not None:
                for market_id in self._update_context(**extras):
                    positions.pop(market_id, None)
            account = AccountView(cash, reserved, positions, orders, left, fills, rejections)
            # Later calls see the same account, but fills and rejections are shown only once.
            self._account = AccountView(cash, reserved, positions, orders, left, [], [])
        ticks = self._ticks
        apply_rows(ticks, rows, self._ids)
        reply = b""
        try:
            orders = self._on_tick(State(ts, ticks.copy(), account, self._context, history))
            if self._said or type(orders) is not list or orders:
                reply = self._reply(orders)
        except (MemoryError, SystemExit, KeyboardInterrupt):
            raise
        except BaseException as error:
            self._said.clear()
            reply = self._raised(error)
        return self._plotted.ahead_of(reply) if self._plotted.points else reply

    def _update_context(
        self, joined: Any = (), left: Any = (), signals: Any = None, **desk: Any
    ) -> list[str]:
        """Returns the ids of the markets that have left."""
        context, gone = self._context, [self._ids.pop(serial) for serial in left]
        markets, standing = context.markets, context.signals
        if joined or gone:
            self._ids.update((serial, market_id) for serial, market_id, *_ in joined)
            markets = markets | {market_id: Market(*facts) for _, market_id, *facts in joined}
            for market_id in gone:
                del markets[market_id]
                context.bars.forget(market_id)
            markets = {market_id: markets[market_id] for market_id in sorted(markets)}
            # A new market is None until this call's rows give it a tick.
            self._ticks = {name: self._ticks.get(name) for name in markets}  # type: ignore[misc]
        if signals:
            standing = (standing or {}) | signals
        if gone and standing:
            events = {market.event for market in markets.values()}
            standing = {
                subject: values
                for subject, values in standing.items()
                if subject == WHOLE_TAPE or subject[0] in markets or subject[1] in events
            }
        self._context = replace(context, markets=markets, signals=standing, **desk)
        return gone

    def _reply(self, orders: Any) -> bytes:
        said = self._said.pop() if self._said else None
        if orders is None:
            orders = []
        if not isinstance(orders, list):
            return _failed(f"on_tick returned {type(orders).__name__}, not a list of orders.")
        for order in orders:
            if not isinstance(order, Order):
                return _failed(f"on_tick returned a list with {type(order).__name__} in it.")
        if said is not None:
            return f'{{"orders":{self._encode_orders(orders)},"say":{encode(said)}}}'.encode()
        return self._encode_orders(orders).encode() if orders else b""

    def _encode_orders(self, orders: list[Order]) -> str:
        """One item past the limit is kept, so that the engine can report the rest as dropped."""
        orders = orders[: MAX_ITEMS + 1]
        try:
            text = json_of(orders, _encode)
            flat = "{" not in text and text.count("[") == len(orders) + 1
            if flat and len(text) < MAX_REPLY // 2:
                return text
        except (TypeError, ValueError, RecursionError):
            pass
        return encode([[as_written(field) for field in order] for order in orders])

    def _raised(self, error: BaseException) -> bytes:
        """The builder's log gets the traceback. The reply is public, so omits the error's text."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(self._folder)]
        trace = error.__traceback__
        for _ in range(frames.index(own[0]) if own else 0):
            trace = trace.tb_next if trace else None
        print(f"At second {self.ts}:", file=sys.stderr)
        traceback.print_exception(type(error), error, trace)
        sentence = f"The bot raised {type(error).__name__:.60}"
        if own:
            file = Path(own[-1].filename).relative_to(self._folder).as_posix()
            sentence += f" at {file}, line {own[-1].lineno}"
        cure = _PICKLE_CURE if _is_pickle_from_main(error) else ""
        return encode({"error": f"{sentence}.{cure}"}).encode()


def _is_pickle_from_main(error: BaseException) -> bool:
    text = error.args[0] if type(error) is AttributeError and error.args else None
    return isinstance(text, str) and text.startswith("Can't get attribute") and "__main__" in text


def _failed(sentence: str) -> bytes:
    print(sentence, file=sys.stderr)
    return encode({"error": sentence}).encode()


def _is_interval(value: Any) -> bool:
    number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return number and 1 <= value <= MAX_INTERVAL and value == int(value)
