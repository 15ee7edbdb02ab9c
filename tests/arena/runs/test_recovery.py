import gzip

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from arena.engine import journal
from arena.models import Run
from arena.runs import controls, progress
from arena.runs.claims import claim_group
from arena.runs.database import Dismissed
from arena.runs.execution.group import RunGroup
from arena.runs.journals import journal_of, store_segment
from arena.runs.replays import replay
from arena.runs.schedule import schedule_runs
from arena.tape_store.chunks import StoredTape
from submissions import conduct
from tests.arena.runs.support import (
    GAMBLER,
    T0,
    advance,
    assert_rows_match_journal,
    clean_journal,
    going_live,
    play,
    sitting_of,
    sly,
    subjects,
    trader,
)
from tests.support.rows import OPENS, make_user
from zorlek.lib import store
from zorlek.lib.errors import PlatformError
from zorlek.lib.leases import LeaseLost

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]


def seconds_of(run, kind):
    return [record["ts"] for record in journal.records(journal_of(run), kind)]


def test_crashes_leave_no_trace_in_the_journal_the_rows_or_the_log():
    [run] = going_live(trader())
    # With an order in flight, on an idle second, and on a valuation.
    for ts in (T0 + 4, T0 + 7, T0 + 59, T0 + 200):
        assert play(run, ts).reached_ts == ts
        assert progress.settled_through(run.entry.season) == ts
    play(run)
    assert (run.status, run.attempt, run.lost) == ("finished", 5, 0)
    assert b"".join(journal_of(run)) == clean_journal(run)
    assert_rows_match_journal(run)
    printed = [line.partition("] ")[2] for line in run.log.splitlines()]
    assert printed == [f"call {count}" for count in range(5, 301, 5)]
    assert subjects(run.entry) == []


def test_a_bot_too_costly_to_replay_is_built_afresh_and_loses_no_call(settings):
    [run] = going_live(trader())
    play(run, T0 + 102)
    Run.objects.update(build_cpu_seconds=settings.RECOVERY_CPU_S + 1)
    play(run, T0 + 200)
    play(run)
    assert (run.calls, run.lost, seconds_of(run, "rebuild")) == (300, 0, [T0 + 102])
    assert subjects(run.entry) == ["Ada was built afresh after a restart of ours"]
    assert not run.entry.flags.exists()
    audit = replay(run)
    assert (audit.mismatch, audit.divergence, audit.differences) == (None, None, [])


def test_a_bot_that_does_not_repeat_is_flagged_and_runs_on():
    [run] = going_live(GAMBLER)
    play(run, T0 + 100)
    play(run)
    assert (run.status, run.lost, seconds_of(run, "rebuild")) == ("finished", 0, [T0 + 100])
    assert run.entry.flags.get().kind == "non_determinism"
    assert not run.entry.disqualifications.exists()
    assert replay(run).divergence.kind == "orders"


def test_a_crash_while_the_bot_is_down_changes_nothing():
    exits = sly("os._exit(1) if state.ts % 1000 == 298 else None", after=0)
    [run] = going_live(exits)
    play(run, T0 + 298)
    assert run.built_ts is None
    play(run)
    assert (run.status, run.lost) == ("finished", 2)
    assert b"".join(journal_of(run)) == clean_journal(run)


def test_a_changed_journal_is_our_fault_and_never_the_bots():
    [run] = going_live(trader())
    segment = play(run, T0 + 100).segments.first()
    forged = gzip.decompress(store.get(segment.file)).replace(b'"buy"', b'"BUY"', 1)
    run.segments.filter(pk=segment.pk).update(file=store_segment(run.pk, forged))
    with pytest.raises(PlatformError, match="cannot be recovered"):
        play(run)
    assert replay(run, follow=False).mismatch.ts == T0 + 4

    default_storage.delete(run.segments.first().file)
    with pytest.raises(PlatformError, match="could not read"):
        play(run)
    assert not run.entry.disqualifications.exists()


def test_a_holder_whose_lease_has_passed_on_stores_nothing(on_postgres):
    [run] = going_live(trader())

    def overtaken_while_storing(work):
        play(Run.objects.get(), T0 + 50)
        return work()

    claims = claim_group(run)
    Run.objects.update(lease_until=OPENS)
    stale = RunGroup(claims, StoredTape(run.tape), via_store=overtaken_while_storing)
    with stale, pytest.raises(LeaseLost):
        stale.step(T0 + 100)
    run.refresh_from_db()
    assert run.reached_ts == T0 + 50
    assert_rows_match_journal(run)


def test_a_commit_whose_answer_was_lost_is_not_stored_twice(on_postgres):
    [run] = going_live(trader())

    def twice(work):
        work()
        return work()

    with RunGroup(claim_group(run), StoredTape(run.tape), via_db=twice) as group:
        advance(group, T0 + 100)
        advance(group, run.tape.last_ts)
    assert_rows_match_journal(run)


def test_a_failed_write_stores_no_row(on_postgres):
    [run] = going_live(trader())

    def full_disk(work):
        raise PlatformError("No space left on device")

    group = RunGroup(claim_group(run), StoredTape(run.tape), via_store=full_disk)
    with group, pytest.raises(PlatformError):
        group.step(T0 + 100)
    run.refresh_from_db()
    assert (run.reached_ts, run.trades.count(), run.entry.valuations.count()) == (None, 0, 0)


def test_a_paused_run_waits_and_then_misses_nothing():
    [run] = going_live(trader())
    with sitting_of(run) as group:
        advance(group, T0 + 100)
        assert controls.pause(Run.objects.all()) == 1
        with pytest.raises(Dismissed):
            group.step(T0 + 200)
    run.refresh_from_db()
    assert (claim_group(run), progress.lag(run)) == ([], 199)
    assert controls.resume(Run.objects.all()) == 1
    assert b"".join(journal_of(play(run))) == clean_journal(run)


def test_a_maintainer_stops_a_bot_and_lets_it_resume_from_that_second():
    [run] = going_live(trader())
    maintainer, now = make_user("maintainer"), timezone.now()
    with sitting_of(run) as group:
        advance(group, T0 + 100)
        conduct.disqualify(run.entry, "copying", "It is Bo's code.", now, by=maintainer)
        advance(group, T0 + 200)
    run.refresh_from_db()
    assert (run.status, run.reached_ts) == ("disqualified", T0 + 100)
    assert (run.reason, run.problems) == ("copying", ["It is Bo's code."])
    assert progress.is_complete(run.entry.season)

    conduct.reinstate(run.entry, "Bo copied Ada.", now, by=maintainer)
    assert not progress.is_complete(run.entry.season)
    schedule_runs()
    play(run)
    assert (run.status, run.calls, seconds_of(run, "reinstated")) == ("finished", 300, [T0 + 100])
    assert_rows_match_journal(run)
    assert replay(run).divergence is None


def test_a_builder_is_warned_once_at_half_the_limit():
    [run] = going_live(sly("assert self.calls not in (10, 110, 210)", after=0))
    with sitting_of(run) as group:
        advance(group, T0 + 50)
        assert subjects(run.entry) == []
        advance(group, T0 + 150)
        advance(group, T0 + 250)
    run.refresh_from_db()
    assert (run.status, run.lost, run.lost_allowed) == ("running", 3, 3)
    assert subjects(run.entry) == ["Ada is nearing the limit on lost calls"]


def test_a_replay_follows_a_run_that_is_still_going(monkeypatch):
    monkeypatch.setattr("arena.runs.replays.FOLLOW_EVERY_S", 0)
    [run] = going_live(trader())
    play(run, T0 + 100)

    def finish_meanwhile(_):
        if run.status == "running":
            play(run)

    audit = replay(run, finish_meanwhile)
    assert (audit.summary.status, audit.divergence, audit.differences) == ("finished", None, [])
    Run.objects.update(equity=1)
    assert replay(run).differences == ["equity"]
