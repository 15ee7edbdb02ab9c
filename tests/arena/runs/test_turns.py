"""No bot holds the workers: long runs take turns, and a trial says how long a run will be."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.models import Checkpoint, Run
from arena.runs import durations, queue
from arena.runs.execution import group, recorded
from arena.runs.replays import replay
from arena.runs.schedule import schedule_runs
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from submissions.models import Version
from tests.arena.runs.support import (
    DURING_WINDOW,
    drifting_tape,
    play,
    sitting_of,
    subjects,
    trader,
    upload_and_try,
)
from tests.support.rows import make_entry, make_season
from tests.support.versions import entered
from zorlek.site.jobs import dispatch
from zorlek.site.operations.status import worker_checks

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]

BUSY = """
import time
class Busy:
    def on_tick(self, state):
        end = time.process_time() + SECONDS * len(state.ticks)
        while time.process_time() < end: pass
"""


def queued(slug, seconds, *names):
    season = make_season(slug, feed="practice")
    attach_tape(season, drifting_tape(seconds))
    for name in names:
        entered(season, name, trader())
    schedule_runs(DURING_WINDOW)
    return list(Run.objects.filter(entry__season=season).order_by("pk"))


@pytest.fixture
def short_turns(monkeypatch):
    monkeypatch.setattr(recorded, "TIME_SLICE_S", -1)
    monkeypatch.setattr(group, "COMMIT_EVERY_S", -1)


def test_a_long_run_gives_newcomers_a_turn_and_is_not_restarted_for_it(short_turns):
    first, second = queued("long", 40, "Ada", "Bo")
    [quick] = queued("short", 1, "Cy")
    Version.objects.update(projected_seconds=100)
    Version.objects.filter(runs=quick).update(projected_seconds=1)
    left = []
    recorded.run_next(on_left=lambda season: left.append(season.slug))
    assert left == ["short", "long", "long"]
    recorded.run_next()
    runs = Run.objects.order_by("pk")
    assert [(run.status, len(run.restores)) for run in runs] == [
        ("finished", 0),
        ("finished", 1),
        ("finished", 0),
    ]
    assert runs.get(pk=first.pk).equity == runs.get(pk=second.pk).equity


def test_a_replay_gives_newcomers_a_turn_and_still_matches(short_turns):
    [audited] = queued("long", 40, "Ada")
    recorded.run_next()
    [quick] = queued("short", 1, "Cy")
    replayed = replay(audited)
    assert (replayed.mismatch, replayed.divergence, replayed.differences) == (None, None, [])
    assert Run.objects.get(pk=quick.pk).status == "finished"


def test_a_crowds_standings_are_refreshed_once(monkeypatch):
    refreshed = []
    monkeypatch.setattr(dispatch, "refresh_season", refreshed.append)
    for _ in queued("class", 10, "Ada", "Bo", "Cy"):
        dispatch.run_or_replay()
    assert len(refreshed) == 1


def test_a_queue_that_does_not_move_is_a_fault():
    def level(now):
        return next(c.level for c in worker_checks(now) if c.name == "Queue of recorded runs")

    queued("class", 10, "Ada")
    queue.note_moving(now := timezone.now())
    assert [level(now + timedelta(minutes=minutes)) for minutes in (4, 6)] == ["ok", "fault"]


def test_a_trial_says_which_interval_would_fit_the_real_tape(monkeypatch, admin_client):
    monkeypatch.setattr("arena.projection.TIMED_S", 0.3)
    season = make_season(feed="recorded")
    attach_tape(season, simulate(35, markets=20, pace=86_400))
    version = upload_and_try(make_entry(season, "Ada"), BUSY.replace("SECONDS", "0.0003"))
    [warning] = version.warnings
    assert "about 5 hours, and a run may use 30 minutes" in warning
    assert "Set tick_interval = 15 or more" in warning
    assert durations.total(season) == (version.projected_seconds, 1, 0)
    assert 1_800 < version.projected_seconds < 3_600
    page = admin_client.get(f"/admin/seasons/season/{season.pk}/change/").text
    assert "minutes for 1 bot, 1 at a time" in page


def test_a_run_that_has_used_its_time_is_finished_without_its_bot(client):
    season = make_season(feed="practice", rules={"max_run_minutes": "0.01"})
    attach_tape(season, drifting_tape(20_000))
    entered(season, "Ada", BUSY.replace("SECONDS", "0.05"))
    schedule_runs(DURING_WINDOW)
    with sitting_of(run := Run.objects.get()) as first_sitting:
        while not Run.objects.get().out_of_time_ts:
            first_sitting.step(first_sitting.reached_ts + 5)
    play(run)
    assert (run.status, run.counts, run.lost) == ("finished", True, 0)
    assert run.calls == run.out_of_time_ts - run.tape.first_ts + 1 < 30
    assert subjects(run.entry) == ["Ada has used all the time that a run may have"]
    assert replay(run).divergence is None
    assert "no longer called" in client.get(run.get_absolute_url()).text


SLOW_TO_SAVE = """
import time
class SlowToSave:
    def __init__(self): self.rows = (n for n in ())
    def on_tick(self, state): pass
    def __getstate__(self):
        end = time.process_time() + 0.3
        while time.process_time() < end: pass
        return {}
"""


def test_a_checkpoint_uses_none_of_the_bots_time():
    season = make_season(feed="practice")
    attach_tape(season, drifting_tape(20))
    entered(season, "Ada", SLOW_TO_SAVE)
    schedule_runs(DURING_WINDOW)
    with sitting_of(run := Run.objects.get()) as sitting:
        sitting.step(run.tape.first_ts + 5)
        before = Run.objects.get().cpu_seconds
        sitting.checkpoint(force=True)
        assert Checkpoint.objects.get().has_bot
        sitting.step(run.tape.first_ts + 10)
    assert 0 <= Run.objects.get().cpu_seconds - before < 0.2
