from datetime import timedelta

import pytest
from django.utils import timezone

from arena.models import Run
from arena.runs import progress, queue
from arena.runs.execution.recorded import run_next
from arena.runs.journals import journal_of
from arena.runs.versions import try_next, try_version
from arena.tape_store.attachment import attach_tape
from submissions import conduct
from submissions.models import Notice
from tests.arena.runs.support import (
    DURING_WINDOW,
    PEEKER,
    assert_rows_match_journal,
    clean_journal,
    drifting_tape,
    run_all,
    sly,
    subjects,
    trader,
    upload_and_try,
)
from tests.support.rows import make_entry, make_season, make_user
from tests.support.versions import entered, upload

pytestmark = pytest.mark.sandbox

LATER = DURING_WINDOW + timedelta(minutes=1)
LATEST = DURING_WINDOW + timedelta(minutes=2)


@pytest.fixture
def season(db):
    season = make_season(feed="practice")
    attach_tape(season, drifting_tape())
    return season


@pytest.fixture
def entry(season):
    return make_entry(season, "Ada")


def test_an_accepted_upload_runs_at_once_and_gives_a_backtests_journal(season, entry):
    version = upload_and_try(entry, trader())
    assert (version.status, entry.active_version) == ("accepted", version)
    assert not progress.is_complete(season)

    assert run_next() == season
    run = entry.runs.get()
    assert (run.status, run.counts, run.calls, run.lost) == ("finished", True, 300, 0)
    assert b"".join(journal_of(run)) == clean_journal(run)
    assert_rows_match_journal(run)
    assert run.log.splitlines()[-1].endswith("] call 300")
    assert run.lease_until is None
    assert progress.is_complete(season)
    assert subjects(entry) == [f"Version {version} of Ada is accepted"]
    assert run_next() is None


def test_a_rejected_upload_leaves_the_previous_one_active(entry):
    good = upload_and_try(entry, trader())
    bad = upload_and_try(entry, "class Broken(:", LATER)
    assert (bad.status, bad.reason) == ("rejected", "invalid_package")
    assert entry.active_version == good
    notice = Notice.objects.get(subject__contains="rejected")
    assert "line 1" in notice.body
    assert f"Version {good} stays active." in notice.body


def test_the_latest_upload_is_active_whichever_trial_ends_last(entry):
    first, second = upload(entry, trader(1)), upload(entry, trader(2), LATER)
    assert [queue.position(first), queue.position(second)] == [1, 2]
    try_version(second)
    try_version(first)
    entry.refresh_from_db()
    assert entry.active_version == second
    assert not try_version(first)
    assert entry.runs.get().version == second


def test_the_old_result_stands_until_the_new_run_ends_and_a_builder_can_go_back(season):
    entry = entered(season, "Ada", trader(1))
    run_all()
    old = entry.runs.get()

    upload_and_try(entry, trader(50), LATER)
    assert entry.runs.get(counts=True) == old
    run_all()
    new = entry.runs.get(counts=True)
    assert new != old
    assert Run.objects.get(pk=old.pk).status == "replaced"
    assert_rows_match_journal(new)

    upload_and_try(entry, trader(1), LATEST)
    run_all()
    again = entry.runs.get(counts=True)
    assert (again.pk, again.status, again.journal_hash) == (old.pk, "finished", old.journal_hash)
    assert again.log == old.log
    assert_rows_match_journal(again)


def test_a_trigger_is_public_and_the_next_version_starts_clean(season):
    entry = entered(season, "Ada", PEEKER)
    run_all()
    run, record = entry.runs.get(), entry.disqualifications.get()
    assert (run.status, run.reason, record.reason) == ("disqualified", "lookahead", "lookahead")
    assert (record.ts, [record.sentence]) == (run.reached_ts, run.problems)

    upload_and_try(entry, trader(), LATER)
    run_all()
    assert not entry.disqualifications.filter(reinstated_at=None).exists()
    assert entry.runs.get(counts=True).status == "finished"
    assert Run.objects.get(pk=run.pk).status == "disqualified"
    assert progress.is_complete(season)


def test_a_reinstated_bot_resumes_from_its_second(season):
    entry = entered(season, "Ada", sly("state.tick_at('rain', state.ts + 1)", after=200))
    run_all()
    stopped = b"".join(journal_of(entry.runs.get()))
    conduct.reinstate(entry, "The rule was unclear.", LATER, by=make_user("maintainer"))
    assert not progress.is_complete(season)

    run_all()
    run = entry.runs.get()
    assert (run.status, run.reason, run.stopped_by, run.calls) == ("finished", "", None, 300)
    assert b"".join(journal_of(run)).startswith(stopped)
    assert_rows_match_journal(run)
    assert progress.is_complete(season)


def test_a_crashing_bot_gets_its_traceback_and_disturbs_no_other(season):
    crasher, honest = entered(season, "Ada", sly("1 / 0")), entered(season, "Bo", trader())
    run_all()
    run = crasher.runs.get()
    assert run.reason == "runtime_failure"
    assert "ZeroDivisionError at bot.py" in run.problems[0]
    assert "division by zero" in run.log
    assert honest.runs.get().status == "finished"


def test_only_the_latest_thousand_fills_are_rows(season):
    entry = entered(season, "Ada", sly("return [Order.buy('rain', 1)] * 5", after=0))
    run_all()
    run = entry.runs.get()
    assert (run.fills, run.trades.count()) == (1495, 1000)
    assert_rows_match_journal(run)


def test_our_own_fault_keeps_an_upload_waiting_and_tells_the_maintainers(entry, settings, tmp_path):
    maintainer = make_user("maintainer", is_staff=True)
    version = upload(entry, trader())
    store_folder, settings.MEDIA_ROOT = settings.MEDIA_ROOT, str(tmp_path / "unmounted")
    assert try_next().status == "queued"
    assert "The store could not read" in maintainer.notices.get().body
    assert (subjects(entry), try_next()) == ([], None)

    settings.MEDIA_ROOT = store_folder
    assert list(queue.versions(timezone.now() + timedelta(minutes=2))) == [version]


def test_an_upload_waits_for_a_tape_that_comes_later(db):
    season = make_season(feed="practice")
    entry = entered(season, "Ada", trader())
    run_all()
    assert not entry.runs.exists()
    attach_tape(season, drifting_tape())
    run_all()
    assert entry.runs.get().status == "finished"
