"""A run goes on from a checkpoint whose bot is in format 2, to the end of an uninterrupted run.

The bot holds sentinels, caches, closures, sets, an open file and views of arrays. Each of its
orders has a checksum of them all as its key.
"""

import io
import json
import sysconfig
from pathlib import Path

from arena.engine.desk.log import DeskLog
from arena.engine.replay.snapshot import Snapshot
from arena.engine.run import Run
from arena.runs import checkpoints
from arena.sandbox import runtimes
from arena.tape.parquet import ParquetTape, open_parquet
from seasons.rules import Rules
from submissions.checks.package import load
from tests.arena.sandbox.playing import sandboxed

FILES = Path(__file__).parent / "checkpoint-2"
TAPE = Path(__file__).parent / "format-3" / "tape.parquet"
EXPECTED = json.loads((FILES / "expected.json").read_text())


def test_the_bot_and_the_engine_go_on_as_they_were(monkeypatch):
    """If this fails after a renaming, live bots would lose their memory at the upgrade."""
    monkeypatch.setattr(runtimes, "runtime", lambda lock: Path(sysconfig.get_path("purelib")))
    tape, saved = ParquetTape.of(open_parquet(str(TAPE), TAPE.name), TAPE.name), io.BytesIO()
    with (FILES / "checkpoint.zip").open("rb") as file:
        snapshot = Snapshot(checkpoints.unpack(file, saved).engine)
    with sandboxed(load((FILES / "package.zip").read_bytes())) as bot:
        run = Run(tape, Rules(), 7, bot, engine=snapshot.engine, shown_rules=snapshot.shown_rules)
        snapshot.load(run, DeskLog())
        bot.restore(run.ts, run.driver.opening(run.ts), saved)
        list(run.play())
    assert {name: getattr(run.summary(), name) for name in EXPECTED} == EXPECTED
