"""What a later release may add, an engine version or a setting, must not disturb earlier runs."""

import pytest

from arena.engine.desk.log import DeskLog
from arena.engine.journal import records
from arena.engine.replay import replay, snapshot
from arena.engine.replay.replay import JournalMismatch, Replay
from arena.engine.run import Run
from arena.engine.versions import ENGINE, VERSIONS, EngineVersion
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.arena.engine.playing import play, row
from tests.support.players import Scripted, Seated
from zorlek.lib.errors import InputError

ROWS = [row(0), row(20)]


@pytest.mark.parametrize("engine", range(1, ENGINE + 2))
def test_a_replay_follows_its_journals_engine_after_a_newer_one_is_released(monkeypatch, engine):
    monkeypatch.setattr(replay, "ENGINE", ENGINE + 1)
    monkeypatch.setitem(VERSIONS, ENGINE + 1, EngineVersion())
    whole = play(ROWS, engine=engine)
    assert next(records(whole.lines, "start"))["engine"] == engine
    again = Replay(whole.tape, Rules(), 7, whole.lines[:2], bot=Seated(Scripted))
    again.check(10)
    run = again.resume()
    run.advance(20)
    assert (run.engine, run.summary().journal_hash) == (engine, whole.summary.journal_hash)


def test_an_engine_from_the_future_asks_for_an_upgrade(monkeypatch):
    monkeypatch.setitem(VERSIONS, ENGINE + 1, EngineVersion())
    with pytest.raises(InputError, match="newer release"):
        Replay(tape_of(ROWS), Rules(), 7, play(ROWS, engine=ENGINE + 1).lines)


@pytest.mark.parametrize("engine", [0, True, 1.0, "1", None])
def test_an_engine_that_never_was_is_a_mismatch(engine):
    run = Run(tape_of(ROWS), Rules(), 7, Seated(Scripted))
    run.journal.take()
    run.journal.write(-1, "start", format=1, engine=engine)
    with pytest.raises(JournalMismatch, match="no engine version"):
        Replay(tape_of(ROWS), Rules(), 7, [line.encode() for line in run.journal.take()])


def test_a_new_run_shows_every_setting_and_journals_their_names():
    done = play(ROWS)
    assert dict(done.states[0].rules) == Rules().to_json()
    assert done.records("start")[0]["rules"] == list(Rules.settings())


@pytest.mark.parametrize(("engine", "count"), [(1, 11), (2, 23)])
def test_an_earlier_engine_shows_only_the_rules_that_it_had(engine, count):
    assert len(play(ROWS, engine=engine).states[0].rules) == count


@pytest.mark.parametrize("from_snapshot", [False, True])
def test_a_rule_added_later_is_not_shown_in_a_stored_run(from_snapshot):
    names, tape = ["taker_fee", "starting_cash"], tape_of(ROWS)
    run = Run(tape, Rules(), 7, Seated(Scripted), shown_rules=names)
    run.advance(10)
    lines, saved = run.take().journal.splitlines(keepends=True), None
    if from_snapshot:
        lines, saved = [], snapshot.Snapshot(snapshot.save(run, DeskLog()))
    bot = Scripted()
    again = Replay(tape, Rules(), 7, lines, bot=Seated(lambda: bot), snapshot=saved)
    again.check(10)
    again.resume().advance(20)
    assert list(bot.states[20].rules) == names


@pytest.mark.parametrize("names", [["no_such_rule"], [[]], "taker_fee", None])
def test_a_start_record_with_false_rule_names_is_a_mismatch(names):
    run = Run(tape_of(ROWS), Rules(), 7, Seated(Scripted))
    run.journal.take()
    run.journal.write(-1, "start", format=1, engine=3, rules=names)
    with pytest.raises(JournalMismatch, match="a rule that does not exist"):
        Replay(tape_of(ROWS), Rules(), 7, [line.encode() for line in run.journal.take()])
