"""Live runs that are killed and brought back from their checkpoints, in the real sandbox."""

import io
import json
import time
import zipfile
from datetime import UTC, datetime, timedelta
from functools import partial
from textwrap import dedent
from unittest.mock import patch

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from arena.engine import journal
from arena.engine.replay.player import ReplayPlayer
from arena.engine.run import Run as Engine
from arena.models import Checkpoint, Run
from arena.runs import checkpoints
from arena.runs.execution import checkpointing
from arena.runs.journals import compact_journals, desk_lines, journal_of
from arena.runs.replays import replay
from arena.runs.schedule import schedule_runs
from arena.sandbox import limits
from arena.tape_store.attachment import attach_tape
from seasons.rules import DAY
from tests.arena.runs.crashes import assert_unharmed, crash_after, events, orders
from tests.arena.runs.support import (
    GAMBLER,
    T0,
    advance,
    assert_rows_match_journal,
    clean_journal,
    drifting_tape,
    going_live,
    negotiator,
    play,
    sitting_of,
    subjects,
    trader,
)
from tests.support.rows import make_season
from tests.support.versions import entered
from zorlek.lib import store

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]

UNSAVED = "Ada cannot be saved in a checkpoint"
AFRESH = "Ada was built afresh after a restart of ours"


def bot(setup="", size="1", more="", top=""):
    """It orders every fifth second, in a size that only its whole memory gives."""
    return f"""
from zorlek.sdk import Order
{dedent(top)}
class Bot:
    def __init__(self):
        {setup or "pass"}

    def on_tick(self, state):
        size = {size}
        return [Order.buy("rain", 1 + int(size) % 9)] if state.ts % 5 == 0 else []

    {more}
"""


COUNTING = "self.numbers = (n for n in range(10**9))"
NEXT = "next(self.numbers)"
GLOBALS = """
from collections import defaultdict
from random import randrange
from time import time
SEEN, total = defaultdict(lambda: 3), 0

class Tally:
    calls = 0

def count(state, memo=[]):
    global total
    memo.append(state)
    Tally.calls += 1
    SEEN[state.ts % 7] += 1
    total += state.rng.randrange(9) + randrange(9) + len(state.history("rain", 3600))
    return total + Tally.calls * 2 + len(memo) * 4 + SEEN[0] + time() + memo[0].cash
"""
FILES = """
import os
def note(self, state):
    self.diary.write("xy")
    self.diary.flush()
    os.makedirs("/tmp/notes", exist_ok=True)
    open(f"/tmp/notes/{state.ts}", "w").close()
    if os.path.exists("first"):
        os.remove("first")
        return 5
    return os.path.getsize("diary.txt") + len(os.listdir("/tmp/notes"))
"""
CLOSURE = """
def counter():
    n = 0
    def step():
        nonlocal n
        n += 1
        return n
    return step, lambda: n
"""
GETSTATE = "def __getstate__(self): "
RESTORED = {
    "globals": bot(size="count(state)", top=GLOBALS),
    "files": bot(
        "self.diary = open('diary.txt', 'w'); open('first', 'w').close()",
        "note(self, state)",
        top=FILES,
    ),
    "lambda": bot("self.step, self.peek = counter()", "self.step() + self.peek()", top=CLOSURE),
    "getstate that is not needed": bot(
        "self.step, _ = counter()",
        "self.step()",
        GETSTATE + "self.__dict__.clear(); 1 / 0",
        CLOSURE,
    ),
    "getstate that leaves a generator out": bot(
        f"{COUNTING}; self.step, _ = counter()",
        "self.step() + 0 * next(getattr(self, 'numbers', iter([0])))",
        GETSTATE + "del self.__dict__['numbers']; return self.__dict__",
        CLOSURE,
    ),
}
REPLAYED = {
    "generator": (bot(f"{COUNTING}; self.f = lambda: 1", NEXT), "self.numbers cannot be saved"),
    "raises": (bot(COUNTING, NEXT, GETSTATE + "1 / 0"), "self.numbers cannot be saved"),
    "400 MB": (bot(COUNTING, NEXT, GETSTATE + "return b'x' * 400_000_000"), "self.numbers"),
    "hangs": (bot(COUNTING, NEXT, GETSTATE + "all(iter(lambda: 1, 0))"), "overspent its time"),
    "exits": (bot(COUNTING, NEXT, GETSTATE + "__import__('os')._exit(0)"), "exited"),
    "breaks a rule": (bot(COUNTING, NEXT, GETSTATE + "open('/python/x', 'w')"), "outside /tmp"),
}


@pytest.fixture(autouse=True)
def at_every_commit(settings):
    settings.CHECKPOINT_EVERY_S = 0


@pytest.mark.parametrize("name", RESTORED)
def test_a_bot_comes_back_from_its_checkpoint_with_the_same_orders(name, settings):
    [run] = going_live(RESTORED[name])
    crash_after(run, settings, 101)
    Run.objects.update(build_cpu_seconds=10**6)  # far too long to replay
    play(run)
    assert events(run) == [("restored", 101)]
    assert_unharmed(run)
    assert subjects(run.entry) == []


@pytest.mark.parametrize("name", REPLAYED)
def test_a_bot_that_cannot_be_saved_is_replayed_and_its_team_is_told_why(
    name, settings, monkeypatch
):
    if name == "hangs":
        monkeypatch.setattr(limits, "CHECKPOINT_TIMEOUT_S", 0.3)
    source, problem = REPLAYED[name]
    [run] = going_live(source)
    crash_after(run, settings, 101, then=0)
    latest = run.checkpoints.first()
    assert not latest.has_bot
    assert problem in latest.problem
    play(run)
    assert b"".join(journal_of(run)) == clean_journal(run)
    assert_unharmed(run, same_orders=False)
    assert subjects(run.entry) == [UNSAVED]


def test_with_no_time_for_that_replay_it_is_built_afresh(settings):
    [run] = going_live(REPLAYED["generator"][0])
    crash_after(run, settings, 50, 101, then=0)
    Run.objects.update(build_cpu_seconds=10**6)
    play(run)
    assert (events(run), subjects(run.entry)) == ([("rebuild", 101)], [UNSAVED, AFRESH])
    assert_unharmed(run, same_orders=False)


# A checkpoint misses what a bot hides in a library.
HIDER = """
import math
def count():
    vars(math)["calls"] = getattr(math, "calls", 0) + 1
    return math.calls
"""


def test_a_restored_bot_whose_orders_differ_is_replayed_instead(settings):
    [run] = going_live(bot(size="count()", top=HIDER))
    crash_after(run, settings, 101, then=49)
    play(run)
    assert b"".join(journal_of(run)) == clean_journal(run)
    assert_unharmed(run, same_orders=False)


def test_state_that_a_checkpoint_missed_never_fails_an_audit(settings, monkeypatch):
    monkeypatch.setattr("arena.runs.replays.FOLLOW_EVERY_S", 0)
    [run] = going_live(bot(size="count() * (state.ts % 1000 > 200)", top=HIDER))
    crash_after(run, settings, 101, then=49)

    def restart_once_the_audit_has_passed_the_checkpoint(ts):
        if ts > T0 + 120 and run.status != "finished":
            play(run)

    monkeypatch.setattr("arena.engine.replay.replay._REPORT_EVERY_S", -1)
    assert replay(run, restart_once_the_audit_has_passed_the_checkpoint).divergence is None
    assert events(run) == [("restored", 101)]
    assert orders(journal_of(run)) != orders(clean_journal(run).splitlines())
    assert_unharmed(run, same_orders=False)


# It has lost count if it is at second 200 with fewer calls than that.
LOST_COUNT = "count() < state.ts % 1000 > 200"


@pytest.mark.parametrize("format_", ["tournament", "arena"])
@pytest.mark.parametrize("deed", ["1 / 0", "state.tick_at('rain', state.ts + 1)", "os._exit(0)"])
def test_a_failure_that_only_follows_our_restore_disqualifies_nobody(deed, format_, settings):
    last = 204 if deed == "1 / 0" else 201  # the second that disqualifies it
    failure = f"{LOST_COUNT} and state.ts % 1000 <= {last} and {deed}"
    source = bot(size=f"bool({failure})", top=f"import os\n{HIDER}")
    run, _ = going_live(source, negotiator(0), format=format_)
    crash_after(run, settings, 101)
    play(run)
    assert (run.status, run.entry.disqualifications.count()) == ("finished", 0)
    assert AFRESH in subjects(run.entry)
    assert replay(run).divergence is None


@pytest.mark.parametrize("deed", ["1 / 0", "state.tick_at('rain', state.ts + 1)"])
def test_a_failure_that_a_replay_without_the_restore_shows_too_disqualifies(deed, settings):
    [run] = going_live(bot(size=f"state.ts % 1000 > 200 and {deed}"))
    crash_after(run, settings, 101)
    assert (events(play(run)), run.status) == ([("restored", 101)], "disqualified")


def test_a_restore_that_does_not_repeat_gets_nobody_flagged(settings):
    [run] = going_live(bot(size="count()", top=HIDER))
    play(run, T0 + 150)
    Run.objects.update(restores=[T0 + 101])  # as if a restore there had once kept the count
    Checkpoint.objects.all().delete()
    assert_unharmed(play(run))


def test_a_bot_that_does_not_repeat_is_still_flagged(settings):
    [run] = going_live(GAMBLER)
    crash_after(run, settings, 50, then=50)
    play(run)
    assert (events(run), run.entry.flags.get().kind) == ([("rebuild", 100)], "non_determinism")


def rewritten(checkpoint, **members):
    file = io.BytesIO()
    old = zipfile.ZipFile(io.BytesIO(store.get(checkpoint.file)))
    with zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.partition(".")[0], bytes)(old.read(name)))
    return checkpoints.store_file(checkpoint.run_id, file)


def rechained(engine):
    document = json.loads(engine)
    document["parts"]["run.journal"]["_head"] = "0" * 64
    return json.dumps(document)


DAMAGE = {
    "missing": lambda checkpoint: f"checkpoints/{'0' * 64}.zip",
    "not a zip": lambda checkpoint: checkpoints.store_file(checkpoint.run_id, io.BytesIO(b"junk")),
    "bot cut short": lambda checkpoint: rewritten(checkpoint, bot=lambda data: data[:-20]),
    "of another journal": lambda checkpoint: rewritten(checkpoint, engine=rechained),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(damage, settings):
    [run] = going_live(trader())
    crash_after(run, settings, 50, 101, then=0)
    latest = run.checkpoints.first()
    Checkpoint.objects.filter(pk=latest.pk).update(file=DAMAGE[damage](latest))
    play(run, T0 + 110)
    assert events(run) == [("restored", 50)]
    assert not run.checkpoints.filter(pk=latest.pk).exists()
    assert_unharmed(play(run))
    assert_rows_match_journal(run)


def test_old_checkpoints_are_pruned_and_a_finished_run_keeps_none(
    settings, django_capture_on_commit_callbacks
):
    [run] = going_live(trader())
    with django_capture_on_commit_callbacks(execute=True):
        crash_after(run, settings, 20, 40, 60, 80, then=0)
    kept = list(run.checkpoints.values_list("ts", "file"))
    assert [ts - T0 for ts, _ in kept] == [80, 60]
    orphan = checkpoints.store_file(run.pk, io.BytesIO(b"left by a host that died"))
    checkpoints.sweep_checkpoints()
    assert {*checkpoints._files("checkpoints")} == {orphan, *(file for _, file in kept)}
    checkpoints.sweep_checkpoints(timezone.now() + timedelta(hours=2))
    assert not default_storage.exists(orphan)
    with django_capture_on_commit_callbacks(execute=True):
        play(run)
    assert (run.checkpoints.count(), checkpoints._files("checkpoints")) == (0, [])


def test_a_desk_comes_back_from_its_checkpoints_to_the_same_deals(settings):
    bots = negotiator(0.05), negotiator(0), REPLAYED["exits"][0]
    rough = going_live(*bots, slug="rough", format="arena", seed=7)
    crash_after(rough[0], settings, 32, 101)
    play(rough[0])
    calm = going_live(*bots, slug="calm", format="arena", seed=7)
    play(calm[0])
    for run, twin in zip(rough, calm, strict=True):
        assert_unharmed(run, same_orders=False)
        assert_rows_match_journal(run)
        twin.refresh_from_db()
        assert (orders(journal_of(run)), run.equity) == (orders(journal_of(twin)), twin.equity)
    assert rough[0].tape.desk_logs.get().head == calm[0].tape.desk_logs.get().head != ""
    assert [len(events(run)) for run in rough] == [1, 1, 0]


def test_a_desk_does_not_wait_long_for_one_bots_replay(settings, monkeypatch):
    monkeypatch.setattr("arena.engine.replay.replay._REPORT_EVERY_S", -1)
    slow = bot(COUNTING, NEXT)
    quick, slow = going_live(negotiator(0), slow, format="arena")
    crash_after(quick, settings, 101)
    Run.objects.update(cpu_seconds=0, build_cpu_seconds=0)
    Checkpoint.objects.update(cpu_seconds=0)
    settings.DESK_RECOVERY_S = 2
    compare = ReplayPlayer._compare

    def slowly(player, ts, *others):
        time.sleep(0.9 * (ts < T0 + 100))  # only the bot with no checkpoint replays these
        return compare(player, ts, *others)

    monkeypatch.setattr(ReplayPlayer, "_compare", slowly)
    play(quick)
    slow.refresh_from_db()
    assert (events(quick), events(slow)) == ([("restored", 101)], [("rebuild", 121)])
    assert (slow.lost, slow.entry.flags.count(), subjects(slow.entry)[-1][:19]) == (
        0,
        0,
        "Bo was built afresh",
    )


def test_a_live_run_takes_a_checkpoint_when_a_day_ends_or_enough_replay_has_built_up(settings):
    settings.CHECKPOINT_EVERY_S = 10**6
    midnight = T0 + -T0 % DAY
    season = make_season()
    attach_tape(season, drifting_tape(first_ts=midnight - 100))
    entered(season, "Ada", trader())
    schedule_runs(season.live_starts)
    with sitting_of(Run.objects.get()) as group:
        for ts in (-50, -1, 9, 50):
            advance(group, midnight + ts)
        assert [*Checkpoint.objects.values_list("ts", flat=True)] == [midnight + 9]
        settings.CHECKPOINT_EVERY_S = 100
        group.step(midnight + 60)
        with patch.object(checkpointing, "PER_CALL", 20):
            group.step(midnight + 70)
    assert [*Checkpoint.objects.values_list("ts", flat=True)] == [midnight + 70, midnight + 9]


def test_a_practice_run_keeps_its_valuations_through_a_restore(settings):
    season = make_season(feed="practice")
    attach_tape(season, drifting_tape())
    entered(season, "Ada", trader())
    schedule_runs(season.window_opens)
    run = Run.objects.get()
    crash_after(run, settings, 130)
    assert (events(play(run)), run.counts) == ([("restored", 130)], True)
    assert_rows_match_journal(run)


def test_a_run_begun_by_engine_1_takes_checkpoints_and_stays_engine_1(settings):
    ada, bo = going_live(negotiator(0.05), negotiator(0), format="arena")
    with patch("arena.runs.execution.active_run.Engine", partial(Engine, engine=1)):
        settings.CHECKPOINT_EVERY_S = 10**6
        play(ada, T0 + 45)
    settings.CHECKPOINT_EVERY_S = 0
    crash_after(ada, settings, 101)
    assert events(play(ada)) == [("restored", 101)]
    assert all("added" in shown for shown in journal.records(journal_of(ada), "shown"))
    assert (ada.tape.desk_logs.get().size, ada.fills > 10) == (0, True)
    for run in (ada, bo):
        assert_unharmed(run, same_orders=False)


def test_the_desks_log_is_compacted_like_a_journal():
    ada, _ = going_live(negotiator(0.05), negotiator(0), format="arena")
    with sitting_of(ada) as group:
        for ts in (50, 100, 150):
            advance(group, T0 + ts)
    log, before = ada.tape.desk_logs.get(), list(desk_lines(ada))
    assert log.segments.count() >= 3
    compact_journals(datetime.fromtimestamp(T0 + DAY, UTC))
    assert (log.segments.count(), list(desk_lines(ada))) == (1, before)
    assert_unharmed(play(ada), same_orders=False)


def test_a_bot_that_waits_while_it_is_saved_is_saved_less_often(settings, monkeypatch):
    settings.CHECKPOINT_EVERY_S = 0.001
    monkeypatch.setattr(checkpointing, "WORK_PER_SAVE", 100)
    monkeypatch.setattr(checkpointing, "PER_CALL", 0.1)
    [run] = going_live(bot(COUNTING, more=GETSTATE + "__import__('threading').Event().wait(1)"))
    with sitting_of(run) as group:
        for ts in (10, 100):
            advance(group, T0 + ts)
    assert run.checkpoints.get().ts == T0 + 10
