"""A tape with nothing that names its markets, dates or source. Its price paths are still real."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from arena.tape.block import SECRET_SEED, UNRESOLVED, Block, MarketInfo, TapeSource
from arena.tape.signals import Signal, signals_of
from arena.tape.slices import take
from seasons.rules import DAY, ONE

WEEK = 7 * DAY
WEEKS = (26, 520)  # the least and the most that time moves
SOURCE = "Disguised: markets are renamed, dates are moved, and YES and NO may be swapped."


class Disguised:
    """Give it `random.SystemRandom()`, so that nobody can draw the same disguise again."""

    def __init__(self, source: TapeSource, random: Random) -> None:
        self._source = source
        # Whole weeks keep the weekday and time of day. It moves back where it can.
        shift = random.randint(*WEEKS) * WEEK
        self._shift = -shift if shift <= source.first_ts else shift
        self.first_ts, self.last_ts = source.first_ts + self._shift, source.last_ts + self._shift
        kept = f" {SECRET_SEED}" if SECRET_SEED in source.origin.source else ""
        self.origin = replace(source.origin, source=SOURCE + kept)

        names = _shuffled_names("market", list(source.markets), random)
        events = sorted({info.event for info in source.markets.values() if info.event})
        event_names = _shuffled_names("event", events, random)
        series = sorted({info.series for info in source.markets.values() if info.series})
        series_names = _shuffled_names("series", series, random)
        markets = {
            names[name]: MarketInfo(
                end_ts=None if info.end_ts is None else info.end_ts + self._shift,
                event=event_names.get(info.event or ""),
                exclusive=info.exclusive,
                tick_size=info.tick_size,
                series=series_names.get(info.series or ""),
                fee_rate=info.fee_rate,
            )
            for name, info in source.markets.items()
        }
        self.markets = dict(sorted(markets.items()))
        numbers = {name: number for number, name in enumerate(self.markets)}
        self._numbers = np.array([numbers[names[name]] for name in source.markets], np.uint16)
        flips = [random.random() < 0.5 for _ in source.markets]
        self._flipped = np.array(flips, bool) & _can_flip(source)
        self.step = source.step
        self.signals = signals_of(
            Signal(
                ts + self._shift,
                name,
                value,
                names.get(market_id or ""),
                event_names.get(event or ""),
            )
            for ts, name, value, market_id, event in source.signals
        )

    def blocks(self, since: int | None = None) -> Iterator[Block]:
        for real in self._source.blocks(None if since is None else since - self._shift):
            flipped = self._flipped[real.market]
            paid = real.payout != UNRESOLVED
            block = replace(
                real,
                first_ts=real.first_ts + self._shift,
                last_ts=real.last_ts + self._shift,
                ts=real.ts + self._shift,
                market=self._numbers[real.market],
                mark=np.where(flipped, ONE - real.mark, real.mark),
                bid=np.where(flipped, ONE - real.ask, real.bid),
                ask=np.where(flipped, ONE - real.bid, real.ask),
                # Unrounded, float noise would show which markets were flipped.
                last=np.where(flipped, 1 - real.last, real.last).round(10),
                bid_size=np.where(flipped, real.ask_size, real.bid_size),
                ask_size=np.where(flipped, real.bid_size, real.ask_size),
                payout=np.where(flipped & paid, ONE - real.payout, real.payout),
            )
            yield take(block, np.lexsort((block.market, block.ts)))


def _can_flip(source: TapeSource) -> list[bool]:
    """Swapping YES and NO would make `exclusive` untrue, and a signal about the market too."""
    subjects = {(key.market_id, key.event) for key in source.signals.keys}
    return [
        not info.exclusive and subjects.isdisjoint([(name, ""), ("", info.event or ""), ("", "")])
        for name, info in source.markets.items()
    ]


def _shuffled_names(prefix: str, names: Sequence[str], random: Random) -> dict[str, str]:
    width = len(str(len(names)))
    order = random.sample(names, len(names))
    return {name: f"{prefix}-{number:0{width}}" for number, name in enumerate(order, 1)}
