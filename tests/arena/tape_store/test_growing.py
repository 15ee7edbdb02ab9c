from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from arena.models import Tape
from arena.tape.block import MarketInfo
from arena.tape.files import load_tape
from arena.tape.hashes import day_hashes, tape_hash
from arena.tape.memory import tape_of
from arena.tape.signals import Signal
from arena.tape.slices import take
from arena.tape_store.attachment import attach_tape
from arena.tape_store.chunks import StoredTape, seal
from arena.tape_store.compaction import compact
from arena.tape_store.hashes import publish, update_coverage
from seasons.models import Market
from seasons.rules import DAY
from tests.support.rows import OPENS, make_season
from tests.support.tapes import rows_of
from zorlek.lib import store
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import claim

ENTERED = ["zinc", "ash", "moss"]  # not the order of their ids
FACTS = {name: MarketInfo(f"{name}?", series="daily", fee_rate=0.01) for name in ENTERED}
ROWS = [
    {"ts": DAY - 8, "market_id": "zinc", "bid": 0.3, "ask": 0.32},
    {"ts": DAY + 1, "market_id": "zinc", "bid": 0.4, "ask": 0.42},
    {"ts": DAY + 1, "market_id": "ash", "bid": 0.5, "ask": 0.52},
    {"ts": DAY + 1, "market_id": "moss", "bid": 0.6, "ask": 0.62},
    {"ts": DAY + 9, "market_id": "zinc", "payout": 1},
]
SOURCE = tape_of(ROWS, first_ts=DAY - 20, markets=FACTS)


@pytest.fixture
def lease(db):
    span = {"first_ts": SOURCE.first_ts, "last_ts": SOURCE.last_ts}
    tape = Tape.objects.create(season=make_season(), sealed_ts=SOURCE.first_ts - 1, **span)
    return claim(Tape.objects.all(), tape.pk, OPENS, timedelta(seconds=30))


def seal_until(lease, last_ts, *joined):
    block = SOURCE.block.between(Tape.objects.get().sealed_ts + 1, last_ts)
    numbers = np.array([ENTERED.index(name) for name in SOURCE.markets], np.uint16)
    block = replace(block, market=numbers[block.market])
    markets = [Market(market_id=name, **FACTS[name]._asdict()) for name in joined]
    seal(lease, take(block, np.lexsort((block.market, block.ts))), joined=markets)
    return Tape.objects.get()


def test_markets_join_without_changing_a_published_hash(lease):
    seal_until(lease, DAY - 10)
    publish(tape := seal_until(lease, DAY - 1, "zinc"))
    update_coverage()
    published = dict(tape.day_hashes)
    publish(tape := seal_until(lease, DAY + 9, "ash", "moss"))
    update_coverage()
    compact(tape, OPENS)
    assert len(published) == 1
    assert published.items() < tape.day_hashes.items()
    assert tape.day_hashes == day_hashes(SOURCE) == day_hashes(StoredTape(tape))
    assert tape.sha256 == tape_hash(SOURCE) == tape_hash(load_tape(store.get(tape.file), "file"))


def test_a_reader_that_began_with_no_markets_learns_of_each(lease):
    source = StoredTape(Tape.objects.get())
    markets = source.markets
    seal_until(lease, DAY - 1, "zinc")
    seal_until(lease, DAY + 9, "ash", "moss")
    blocks = list(source.blocks())
    assert list(markets.items()) == list(FACTS.items())
    assert sorted(rows_of(source, blocks)) == sorted(rows_of(SOURCE))


def test_no_market_joins_a_fixed_universe(lease):
    Tape.objects.get().season.markets.create(market_id="fixed")
    with pytest.raises(PlatformError, match="have a series"):
        seal_until(lease, DAY - 1, "zinc")


def test_an_attached_tape_keeps_its_step_and_signals(db):
    signals = [Signal(DAY, "forecast", 0.5, "ash"), Signal(DAY + 1, "wind", 12.0)]
    source = tape_of(ROWS, markets=FACTS, step=3, signals=signals)
    tape = attach_tape(make_season(feed="practice"), source)
    stored = StoredTape(Tape.objects.get())
    assert (stored.step, list(stored.signals), stored.markets) == (3, signals, FACTS)
    assert tape.signal_names == ["forecast", "wind"]
    assert tape.sha256 == tape_hash(stored) != tape_hash(tape_of(ROWS, markets=FACTS, step=3))
