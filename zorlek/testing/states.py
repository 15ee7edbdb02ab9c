"""Builds a `State` from the same wire values as the engine does."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from arena.tape.block import MAX_SPREAD
from seasons.rules import DAY, MINUTE
from seasons.rules import Rules as Settings
from zorlek.sdk import Fill, Market, Offer, OpenOrder, Position, Rejection, Rules, State, Tick
from zorlek.sdk.bars import Bar, Bars
from zorlek.sdk.hashing import SteadyRandom
from zorlek.sdk.history import History
from zorlek.sdk.plots import Plotted
from zorlek.sdk.state import AccountView, Context
from zorlek.sdk.wire import ONE, ROW, WHOLE_TAPE, Subject

NOW = 1_767_225_600  # 2026-01-01 00:00 UTC

Quote = tuple[float | None, float | None] | Tick  # a bid and an ask; None for a missing side


def make_state(
    ticks: Mapping[str, Quote] | None = None,
    *,
    cash: float | None = None,
    positions: Mapping[str, Position | int] | None = None,
    history: Mapping[str, Sequence[Quote]] | None = None,
    interval: int = MINUTE,
    ts: int = NOW,
    end_ts: int | None = None,
    open_orders: Iterable[OpenOrder] = (),
    fills: Iterable[Fill] = (),
    rejections: Iterable[Rejection] = (),
    offers: Iterable[Offer] = (),
    markets: Mapping[str, Market] | None = None,
    signals: Mapping[str, float | Mapping[str, float]] | None = None,
    preset: str = "rulebook",
    rules: Mapping[str, object] | None = None,
    seed: int = 0,
    bot_id: str = "bot",
) -> State:
    """What `on_tick` would be given at second `ts`.

    `history` has each market's earlier quotes, oldest first and `interval` seconds apart, and
    `state.bars` is made from them too. A position is a `Position`, or a number of YES shares
    that is negative for NO. Open orders reserve their cash and shares. A signal is one value
    for the whole tape, or a value for each of some markets or events.
    """
    ticks, history, orders = ticks or {}, history or {}, list(open_orders)
    settings = Settings.preset(preset, rules)
    named = {*history, *(positions or ()), *(markets or ()), *(each.market_id for each in orders)}
    if unknown := named - ticks.keys():
        raise ValueError(f"Give {min(unknown)!r} a quote in `ticks` too.")
    depth = float(settings.unknown_depth or math.inf)
    series = {
        name: _series(name, [*history.get(name, ()), ticks[name]], ts, interval, depth)
        for name in sorted(ticks)
    }
    end_ts = ts + 30 * DAY if end_ts is None else end_ts
    buys = (each.limit * each.remaining for each in orders if each.side == "buy")
    account = AccountView(
        cash=_micros(float(settings.starting_cash) if cash is None else cash),
        reserved=_micros(sum(buys) * (1 + float(settings.maker_fee))),
        positions={
            n: _position(series[n][-1], held, orders) for n, held in (positions or {}).items()
        },
        orders=[
            (serial, *each._replace(limit=_micros(each.limit)))
            for serial, each in enumerate(orders)
        ],
        remaining={},
        fills=[each._replace(price=_micros(each.price), fee=_micros(each.fee)) for each in fills],
        rejections=list(rejections),
    )
    priced = [each._replace(price=_micros(each.price)) for each in offers]
    known = {n: Market(f"{n}?", ("Yes", "No"), end_ts) for n in series} | dict(markets or {})
    context = Context(
        end_ts=end_ts,
        seed=seed,
        rng=SteadyRandom(seed),
        rules=Rules(settings.to_json()),
        bot_id=bot_id,
        markets=known,
        offers=[each for each in priced if each.from_bot != bot_id],
        own_offers=[each for each in priced if each.from_bot == bot_id],
        said=[],
        bars=Bars(partial(_bars, series)),
        plotted=Plotted(),
        clock=lambda: ts,
        on_lookahead=lambda sentence: None,
        signals=_signals(signals or {}, known),
    )
    latest = {name: shown[-1] for name, shown in series.items()}
    return State(ts, latest, account, context, _history(series, ts, interval))


def plotted(state: State) -> dict[str, float]:
    """What the bot has plotted on this state."""
    return dict(state._context.plotted.points)


def _signals(
    given: Mapping[str, float | Mapping[str, float]], markets: dict[str, Market]
) -> dict[Subject, dict[str, float]]:
    subjects = {each.event: ("", each.event) for each in markets.values() if each.event}
    subjects |= {market_id: (market_id, "") for market_id in markets}
    signals: dict[Subject, dict[str, float]] = {}
    for name, values in given.items():
        if not isinstance(values, Mapping):
            signals.setdefault(WHOLE_TAPE, {})[name] = float(values)
            continue
        for about, value in values.items():
            if about not in subjects:
                raise ValueError(
                    f"The signal {name!r} is for {about!r}, which is no market or event."
                )
            signals.setdefault(subjects[about], {})[name] = float(value)
    return signals


def _series(name: str, quotes: list[Quote], ts: int, interval: int, depth: float) -> list[Tick]:
    ticks: list[Tick] = []
    for back, quote in zip(range(len(quotes) - 1, -1, -1), quotes, strict=True):
        if isinstance(quote, Tick):
            ticks.append(quote._replace(ts=ts - back * interval, market_id=name))
            continue
        bid, ask = _sides(name, quote)
        mid = (bid + ask) // 2
        if ticks and not (bid > 0 and ask < ONE and ask - bid <= MAX_SPREAD):
            mid = min(max(_micros(ticks[-1].mid), bid), ask)
        prices = (mid / ONE, bid / ONE, ask / ONE, mid / ONE)
        sizes = (depth if bid > 0 else 0.0, depth if ask < ONE else 0.0)
        ticks.append(Tick(ts - back * interval, name, *prices, 0.0, *sizes, None))
    return ticks


def _sides(name: str, quote: Any) -> tuple[int, int]:
    try:
        bid, ask = quote
        bid, ask = _micros(bid or 0), _micros(ask or 1)
    except (TypeError, ValueError, OverflowError):
        bid = ask = 0
    if not 0 <= bid < ask <= ONE:
        raise ValueError(f"{name} needs a bid below an ask, as in (0.40, 0.42), not {quote!r}.")
    return bid, ask


def _position(tick: Tick, held: Position | int, orders: list[OpenOrder]) -> tuple[int, ...]:
    if not isinstance(held, Position):
        yes, no = max(held, 0), max(-held, 0)
        held = Position(yes, no, cost=yes * tick.mid + no * (1 - tick.mid))
    sells = [each for each in orders if (each.market_id, each.side) == (tick.market_id, "sell")]
    reserved = (sum(o.remaining for o in sells if o.outcome == side) for side in ("yes", "no"))
    return held.yes, held.no, *reserved, _micros(held.cost)


def _history(series: dict[str, list[Tick]], ts: int, interval: int) -> History:
    calls = []
    for back in range(max(map(len, series.values()), default=1), 0, -1):
        shown = ((n, ticks[-back]) for n, ticks in enumerate(series.values()) if len(ticks) >= back)
        rows = (ROW.pack(tick.ts, n, tick.payout is not None, *tick[2:9]) for n, tick in shown)
        calls.append((ts - (back - 1) * interval, b"".join(rows)))
    return History(dict(enumerate(series)), calls)


def _bars(series: dict[str, list[Tick]], ts: int, request: list[Any]) -> list[Any]:
    names, seconds, _, count = request
    stop = ts - ts % seconds
    starts = range(stop - count * seconds, stop, seconds)
    return [[bar for at in starts if (bar := _bar(series[name], at, seconds))] for name in names]


def _bar(ticks: list[Tick], start: int, seconds: int) -> Bar | None:
    marks = [tick.mid for tick in ticks if tick.ts <= start][-1:]
    marks += [tick.mid for tick in ticks if start < tick.ts < start + seconds]
    return Bar(start, marks[0], max(marks), min(marks), marks[-1]) if marks else None


def _micros(dollars: float) -> int:
    return round(dollars * ONE)
