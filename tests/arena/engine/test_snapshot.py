import inspect
import json
import re
from pathlib import Path

import pytest

import arena.engine
from arena.engine.desk.clearing import Desk
from arena.engine.desk.log import DeskLog
from arena.engine.replay import snapshot
from arena.engine.replay.replay import Replay
from arena.engine.replay.snapshot import Snapshot, Unusable
from arena.engine.run import Run
from seasons.rules import Rules
from tests.arena.engine.desks import Haggler, seat
from tests.arena.engine.playing import play, row
from tests.arena.engine.reference import view_of
from tests.arena.engine.scenarios import Recut, scenario
from tests.support.players import Scripted, Seated
from zorlek.sdk import Order
from zorlek.sdk.session import Session

KEPT = (*snapshot.REBUILT, *snapshot.RECORDS, Session)


def reloaded(run, tape, log=None):
    """A new engine from the run's snapshot, with the same bot."""
    saved = Snapshot(snapshot.save(run, log or DeskLog()))
    twin, log = Run(tape, run.rules, run.seed, run.driver.player, desk_id=run.desk_id), DeskLog()
    saved.load(twin, log)
    return twin, log


@pytest.mark.parametrize("preset", ["rulebook", "realistic"])
@pytest.mark.parametrize("seed", range(20))
def test_a_run_reloaded_at_any_seconds_goes_on_as_if_it_had_never_stopped(seed, preset):
    case = scenario(seed)
    rules = case.rules if preset == "rulebook" else Rules.preset(preset, {})
    tape, results = case.tape, []
    for stops in (0, 12):
        bot = Scripted(case.script, case.interval)
        run, journal, valuations = Run(tape, rules, 1, Seated(lambda bot=bot: bot)), b"", []
        seconds = case.rng.sample(range(tape.first_ts, tape.last_ts), stops)
        for ts in [*sorted(seconds), tape.last_ts]:
            run.advance(ts)
            taken = run.take()
            journal, valuations = journal + taken.journal, valuations + taken.valuations
            run, _ = reloaded(run, Recut(tape, case.rng))
        shown = [(view_of(s), s.ticks, s.fills, s.rejections) for s in bot.states.values()]
        results.append(
            (journal, valuations, run.summary(), shown, run.driver.opening(0)["history"])
        )
    assert results[0] == results[1]


@pytest.mark.parametrize("seed", range(8))
def test_a_bot_at_a_desk_replays_alone_from_a_snapshot(seed):
    case = scenario(seed)
    bots = {name: Haggler(name, interval) for name, interval in {"p": 2, "q": 9, "r": 31}.items()}
    runs = seat(case.tape, bots, case.rules)
    desk = Desk(list(runs.values()))
    desk.advance(case.rng.randrange(case.tape.first_ts, case.tape.last_ts))
    desk.log.take()
    saved = {name: (run.take(), snapshot.save(run, desk.log))[1] for name, run in runs.items()}
    desk.advance(case.tape.last_ts)
    log = desk.log.take().splitlines(keepends=True)
    for name, run in runs.items():
        lines = run.take().journal.splitlines(keepends=True)
        replay = Replay(
            case.tape, case.rules, 7, lines, desk_log=log, snapshot=Snapshot(saved[name])
        )
        replay.check()
        assert replay.run.summary() == run.summary()


def test_a_stopped_run_is_reloaded_and_reinstated():
    whole = play([row(0), row(30)], {5: [Order.buy("m", 1)], 20: [Order.buy("m", 2)]})
    run = Run(whole.tape, Rules(), 7, whole.player)
    run.advance(10)
    run.disqualify("copying")
    run.take()
    run, _ = reloaded(run, whole.tape)
    assert (run.status, run.summary().reason) == ("disqualified", "copying")
    run.reinstate()
    run.advance(30)
    assert (run.status, run.summary().equity) == ("finished", whole.summary.equity)


@pytest.mark.parametrize("kind", KEPT)
def test_compiling_hides_no_attribute_from_a_checkpoint(kind):
    """Only a `cdef public` attribute can be read and set from Python."""
    root = Path(arena.engine.__file__).parents[2]
    pxd = root / f"{kind.__module__.replace('.', '/')}.pxd"
    text = pxd.read_text() if pxd.exists() else ""
    body = text.partition(f"cdef class {kind.__name__}")[2].partition("\ncdef class")[0]
    assert re.findall(r"^    cdef (?!public )[^(\n]*$", body, re.MULTILINE) == []


def test_what_is_left_out_still_exists():
    for kind, names in snapshot.REBUILT.items():
        module = Path(arena.__file__).parents[1] / f"{kind.__module__.replace('.', '/')}.py"
        assert {
            name for name in names if not re.search(rf"\b{name}\b", module.read_text())
        } == set()


def test_new_state_is_saved_unasked_and_state_of_a_new_kind_is_refused():
    run = play([row(0), row(5)]).run
    run.streak = {("m", True): [1, 2]}
    twin = Run(play([row(0), row(5)]).tape, Rules(), 7, None)
    twin.streak = {}
    Snapshot(snapshot.save(run, DeskLog())).load(twin, DeskLog())
    assert twin.streak == run.streak
    run.model = inspect.Signature()
    with pytest.raises(TypeError, match="cannot hold a Signature"):
        snapshot.save(run, DeskLog())


def test_a_snapshot_of_another_shape_is_unusable():
    done = play([row(0), row(5)])
    data = snapshot.save(done.run, DeskLog())
    renamed = Snapshot(data.replace(b'"fills_today"', b'"fills_so_far"'))
    with pytest.raises(Unusable, match="fills_so_far"):
        renamed.load(Run(done.tape, Rules(), 7, None), DeskLog())
    newer = json.dumps(json.loads(data) | {"format": snapshot.FORMAT + 1}).encode()
    for bad in (data[:-9], b"[]", data.replace(b'"TapePlace"', b'"Popen"'), newer):
        with pytest.raises(Unusable):
            Snapshot(bad)
