import random

import pytest

from arena.engine.run import Run
from arena.tape.memory import MemoryTape, tape_of
from seasons.rules import DAY, Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Seated
from tests.support.tapes import rows_of
from zorlek.sdk.bars import MAX_BARS, MAX_LENGTHS


class InSmallBlocks(MemoryTape):
    def blocks(self, since=None):
        for block in super().blocks(since):
            for ts in range(block.first_ts, block.last_ts + 1, 37):
                yield block.between(ts, min(ts + 36, block.last_ts))


def random_tape(draw):
    start, rows = DAY - 150, []
    for name in ("a", "b", "c"):
        for ts in sorted(draw.sample(range(start, start + 400), draw.randint(1, 60))):
            bid = draw.randint(5, 80) / 100
            fate = {"payout": 1} if draw.random() < 0.02 else {}
            rows.append(row(ts, bid, bid + draw.choice([0.01, 0.02, 0.15]), name, **fate))
    whole = tape_of(rows, last_ts=start + 400)
    return InSmallBlocks(whole.block, whole.markets)


def slow_bars(rows, market, seconds, n, now):
    """From the mark in every single second."""
    own, bars = [each for each in rows if each.market_id == market], []
    stop = now - now % seconds
    for start in range(stop - n * seconds, stop, seconds):
        standing = ([r.mid for r in own if r.ts <= ts] for ts in range(start, start + seconds))
        marks = [earlier[-1] for earlier in standing if earlier]
        if marks and not (own[-1].payout and own[-1].ts < start):
            bars.append((start, marks[0], max(marks), min(marks), marks[-1]))
    return bars


@pytest.mark.parametrize("seed", range(12))
def test_bars_are_those_of_the_mark_in_every_second_whatever_the_bot_does(seed):
    draw = random.Random(seed)
    tape, seen = random_tape(draw), []
    lengths = [draw.choice([1, 7, 60]), draw.randint(2, 90)]

    class Bot:
        tick_interval = draw.choice([3, 11, 50])

        def on_tick(self, state):
            asked = draw.choice("abc"), draw.choice(lengths), draw.randint(0, 6)
            seen.append((asked, state.ts, state.bars(*asked)))

    run = Run(tape, Rules(), 0, Seated(Bot))
    for ts in range(tape.first_ts + 130, tape.last_ts + 130, 130):
        run.advance(ts)
        if run.status == "running":
            run.rebuild()
    rows = rows_of(tape)
    assert run.summary().lost == 0
    assert any(bars for *_, bars in seen)
    for asked, ts, bars in seen:
        assert bars == slow_bars(rows, *asked, ts), (asked, ts)


def test_a_feed_that_starts_late_finds_marks_from_days_before():
    rows = [row(0, 0.3, 0.32), row(5, market_id="n", payout=1)]
    feed = play(rows, last_ts=3 * DAY, interval=DAY).run.driver.opening(0)["bars"]
    assert feed(3 * DAY, [["m", "n"], 60, 1, 1]) == [[(3 * DAY - 60, 0.31, 0.31, 0.31, 0.31)], []]


def test_a_kept_state_keeps_its_own_bars():
    played = play([row(ts, 0.1 + ts / 100, 0.12 + ts / 100) for ts in range(31)], interval=10)
    assert played.states[20].bars("m", 10, 5) == [
        (0, 0.11, 0.2, 0.11, 0.2),
        (10, 0.21, 0.3, 0.21, 0.3),
    ]


def test_the_limits():
    state = play([row(0)], last_ts=2_000, interval=2_000).states[2_000]
    assert len(state.bars("m", 1, 10**9)) == MAX_BARS
    assert state.bars("elsewhere", 1, 5) == state.bars("m", 1, -1) == []
    for seconds in (0, 1.5, 8 * DAY):
        with pytest.raises(ValueError, match="must be whole"):
            state.bars("m", seconds, 1)
    assert all(state.bars("m", seconds, 1) for seconds in range(1, MAX_LENGTHS + 1))
    with pytest.raises(ValueError, match="8 different lengths"):
        state.bars("m", 60, 1)


@pytest.mark.parametrize(
    "request_", [None, [["m"], 0, 1, 1], [["m"], 1, 1, -5], [["m"], 1, 10**9, 1], [[[]], 1, 1, 1]]
)
def test_a_malformed_request_gets_nothing(request_):
    assert play([row(0)], last_ts=50).run.driver.opening(0)["bars"](50, request_) == []


def test_asking_for_bars_changes_no_journal():
    def asks(state):
        state.bars("m", 2, 3)

    rows = [row(ts) for ts in range(9)]
    assert play(rows, {5: asks}).lines == play(rows).lines


def test_only_the_markets_that_were_asked_for_are_kept_and_all_take_few_passes():
    rows = [row(ts, market_id=f"m{number}") for ts in range(4) for number in range(100)]
    feed = play(rows).run.driver.opening(0)["bars"]
    assert len(feed(3, [["m7"], 1, 2, 2])[0]) == 2
    assert len(feed._samplers[1]._periods) == 1
    assert all(len(feed(3, [[f"m{n * 37 % 100}"], 1, 2, 2])[0]) == 2 for n in range(100))
    assert feed._passes < 14
