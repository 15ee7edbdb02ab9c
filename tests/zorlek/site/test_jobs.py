import subprocess
import sys
from importlib import import_module
from pathlib import Path
from pydoc import locate

from django.apps import apps
from django.conf import settings
from django_q.brokers.orm import ORM
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from tests.support.deployment import children, environment_for, is_running
from tests.support.waiting import wait_for

# Every function that f563b02 names in a stored schedule or a queued task.
RELEASED_JOBS = """
    arena.algorand.jobs.follow_chains arena.polymarket.jobs.prepare_feeds
    arena.runs.compaction.compact_journals arena.runs.thinning.thin_valuations
    arena.screening.screen_runs arena.tapes.compaction.compact_tapes
    ratings.appeals.jobs.close_seasons ratings.appeals.jobs.run_audit
    ratings.jobs.rate_seasons ratings.jobs.refresh_standings
    submissions.mail.send_mail submissions.screening.screen_entries
    zorlek.site.jobs.dispatch.run_or_replay zorlek.site.jobs.dispatch.start_due_work
    zorlek.site.jobs.dispatch.try_upload zorlek.site.jobs.tidying.tidy_up
    zorlek.site.operations.alerts.watch zorlek.site.runs.sketching.sketch_runs
"""


def test_every_job_that_the_release_stored_can_be_found_after_migrating(db):
    paths = RELEASED_JOBS.split()
    for path in paths:
        Schedule.objects.create(func=path)
        async_task(path, 7, broker=ORM())
    import_module("zorlek.site.migrations.0003_moved_jobs").rename_functions(apps, None)
    stored = [row.func for row in Schedule.objects.all()]
    queued = [row.func() for row in OrmQ.objects.all() if row.args() == (7,)]
    assert len(queued) == len(paths)
    assert [path for path in stored + queued if not callable(locate(path))] == []


def test_a_worker_stuck_in_c_code_is_killed_and_the_next_task_runs(on_postgres, tmp_path):
    started, done = tmp_path / "started", tmp_path / "done"
    # sum() over a range never returns to Python, so the worker's own alarm cannot stop it.
    stuck = f"open({str(started)!r}, 'w').close(); sum(range(10**15))"
    async_task("builtins.exec", stuck, timeout=1, broker=ORM())
    async_task("os.mkdir", str(done), broker=ORM())
    environment = environment_for(
        tmp_path / "site",
        DATABASE_URL=on_postgres,
        ZORLEK_SECRET_KEY=settings.SECRET_KEY,
        ZORLEK_SHORT_WORKERS="1",
    )
    command = [sys.executable, Path(__file__).parents[3] / "manage.py", "run_cluster"]
    with subprocess.Popen(command, env=environment) as cluster:
        try:
            wait_for(started.exists, "the stuck task")
            before = children(cluster.pid)
            wait_for(done.exists, "the task behind the stuck one")
            assert cluster.poll() is None
            assert [is_running(pid) for pid in before].count(False) == 1
        finally:
            cluster.kill()
