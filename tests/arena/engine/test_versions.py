"""What a later release may add, an engine version or a setting, must not disturb earlier runs."""

import pytest

from arena.engine import replay
from arena.engine.journal import ENGINE, records
from arena.engine.replay import Mismatch, Replay
from arena.engine.run import Run
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.lib.errors import InputError

ROWS = [row(0), row(20)]


@pytest.mark.parametrize("engine", range(1, ENGINE + 2))
def test_a_replay_follows_its_journals_engine_after_a_newer_one_is_released(monkeypatch, engine):
    monkeypatch.setattr(replay, "ENGINE", ENGINE + 1)
    whole = play(ROWS, engine=engine)
    assert next(records(whole.lines, "start"))["engine"] == engine
    again = Replay(whole.tape, Rules(), 7, whole.lines[:2], bot=Seated(Scripted))
    again.check(10)
    run = again.resume()
    run.advance(20)
    assert (run.engine, run.summary().journal_hash) == (engine, whole.summary.journal_hash)


def test_an_engine_from_the_future_asks_for_an_upgrade():
    with pytest.raises(InputError, match="newer release"):
        Replay(tape_of(ROWS), Rules(), 7, play(ROWS, engine=ENGINE + 1).lines)


@pytest.mark.parametrize("engine", [0, True, 1.0, "1", None])
def test_an_engine_that_never_was_is_a_mismatch(engine):
    run = Run(tape_of(ROWS), Rules(), 7, Seated(Scripted))
    run.journal.take()
    run.journal.write(-1, "start", format=1, engine=engine)
    with pytest.raises(Mismatch, match="no engine version"):
        Replay(tape_of(ROWS), Rules(), 7, [line.encode() for line in run.journal.take()])


def test_a_new_run_lets_its_bot_read_every_setting():
    """Engine 1 does not list a later setting at its default, so adding one must see to this."""
    shown, settings = play(ROWS).states[0].rules, Rules().to_json()
    assert {name: shown[name] for name in settings} == settings
