"""Hosts and workers side by side, on PostgreSQL."""

import os
import signal
import threading

from django.db.backends.signals import connection_created

from arena.models import Run, Tape
from arena.runs import controls
from arena.runs.execution.recorded import run_next
from arena.runs.journals import journal_of
from arena.runs.schedule import schedule_runs
from arena.tape_store.attachment import attach_tape
from tests.arena.runs.hosts import hosting, seal_to
from tests.arena.runs.support import (
    T0,
    assert_rows_match_journal,
    clean_journal,
    drifting_tape,
    going_live,
    negotiator,
    sly,
    trader,
)
from tests.support.deployment import children
from tests.support.postgres import at_once
from tests.support.rows import make_season
from tests.support.versions import entered
from zorlek.site.operations.store_mark import mark_new_store


def test_one_slow_bot_delays_no_other(on_postgres):
    stuck = sly("__import__('threading').Event().wait(500)", after=0)
    slow, quick = going_live(stuck, trader(), rules={"tick_timeout_s": 600})
    others = set(children(os.getpid()))
    with hosting():
        seal_to(T0 + 299, [quick])
        assert Run.objects.get(pk=slow.pk).status == "running"
        assert Run.objects.get(pk=slow.pk).reached_ts is None
    # The stuck bot would otherwise outlive the test.
    [follower] = [each for each in threading.enumerate() if each.name == f"run {slow.pk}"]
    for sandbox in set(children(os.getpid())) - others:
        os.kill(sandbox, signal.SIGKILL)
    follower.join()


def test_a_hosts_bots_open_no_database_connections_of_their_own(on_postgres, settings):
    """There can be more of them than PostgreSQL has connections."""
    settings.CHECKPOINT_EVERY_S = 0
    mark_new_store()
    runs, threads = going_live(negotiator(0.05), negotiator(0), format="arena"), []

    def note(**_):
        threads.append(threading.current_thread().name)

    connection_created.connect(note)
    for ts in (T0 + 100, T0 + 299):  # the second host recovers them
        Tape.objects.update(sealed_ts=ts)
        with hosting():
            seal_to(ts, runs)
    assert threads.count("database_0") == 2
    assert not [name for name in threads if name.startswith("run ")]


def test_a_desk_follows_the_tape_through_a_retry_and_a_change_of_host(on_postgres):
    runs = going_live(negotiator(0.05), negotiator(0), format="arena")
    Tape.objects.update(sealed_ts=T0 + 9)
    with hosting():
        seal_to(T0 + 9, runs)
        seal_to(T0 + 100, runs)
        assert controls.retry(Run.objects.filter(pk=runs[0].pk)) == 2
        seal_to(T0 + 150, runs)
    assert not Run.objects.exclude(lease_until=None).exists()
    with hosting(), hosting():
        seal_to(T0 + 299, runs)
    for run in Run.objects.all():
        assert (run.status, run.attempt, run.entry.flags.count()) == ("finished", 4, 0)
        assert_rows_match_journal(run)


def test_workers_that_race_run_each_entry_once(on_postgres):
    season = make_season(feed="recorded")
    attach_tape(season, drifting_tape())
    for size, name in enumerate(("Ada", "Bo"), 1):
        entered(season, name, trader(size))
    assert at_once(*[lambda: schedule_runs(season.window_closes)] * 4) == [None] * 4
    assert set(at_once(*[run_next] * 4)) <= {season, None}
    assert list(Run.objects.values_list("status", "attempt")) == [("finished", 1)] * 2
    for run in Run.objects.all():
        assert b"".join(journal_of(run)) == clean_journal(run)
        assert_rows_match_journal(run)
