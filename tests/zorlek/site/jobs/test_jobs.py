from importlib import import_module
from pydoc import locate

import pytest
from django.apps import apps
from django_q.brokers.orm import ORM
from django_q.models import OrmQ, Schedule
from django_q.tasks import async_task

from tests.support.rows import OPENS
from zorlek.site.jobs import timetable
from zorlek.site.supervisor import CLUSTERS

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


@pytest.mark.parametrize("job", timetable.TIMETABLE, ids=lambda job: job.name)
@pytest.mark.sandbox
def test_each_job_runs_on_an_empty_deployment(db, job):
    locate(job.function)()
    assert job.cluster in CLUSTERS


def test_installing_the_timetable_again_keeps_its_turns_and_a_maintainers_own(db):
    Schedule.objects.create(name="Mine", func="print")
    Schedule.objects.create(name=timetable.PREFIX + "from an old release", func="gone")
    timetable.install(OPENS)
    timetable.install(OPENS.replace(year=2030))
    assert Schedule.objects.filter(next_run=OPENS).count() == len(timetable.TIMETABLE)
    assert [row.name for row in Schedule.objects.exclude(next_run=OPENS)] == ["Mine"]


def test_after_a_long_stop_each_job_is_due_once_and_now(db):
    timetable.install(OPENS)
    timetable.skip_missed_turns(later := OPENS.replace(year=2030))
    timetable.skip_missed_turns(OPENS)
    assert set(Schedule.objects.values_list("next_run", flat=True)) == {later}
