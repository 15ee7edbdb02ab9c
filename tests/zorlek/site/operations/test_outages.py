from datetime import timedelta

import pytest

from arena.models import Run, Tape
from arena.runs.versions import confirm, try_version
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from seasons.presets import CALENDAR
from tests.submissions.checks.bots import BOT
from tests.support.rows import OPENS, make_entry, make_season, make_user
from tests.support.versions import activate, upload
from zorlek.lib.errors import Refused
from zorlek.site.jobs.dispatch import lock_practice, start_due_work
from zorlek.site.models import Deployment
from zorlek.site.operations.outages import record_heartbeat
from zorlek.site.operations.status import status
from zorlek.site.operations.store_mark import mark_new_store

DEADLINE = OPENS + timedelta(days=14)


@pytest.fixture(autouse=True)
def deployment(db, own_store):
    mark_new_store()


def at(minutes):
    return DEADLINE + timedelta(minutes=minutes)


def moves(season, start, end):
    """How many minutes each date moves after an outage between these minutes from the deadline."""
    before = {name: getattr(season, name) for name in CALENDAR}
    for minutes in (start, end, end):
        record_heartbeat(at(minutes))
    season.refresh_from_db()
    delays = {name: (getattr(season, name) - was).total_seconds() for name, was in before.items()}
    return {name: seconds / 60 for name, seconds in delays.items() if seconds}


@pytest.mark.parametrize(
    ("start", "end", "delay"),
    [(-30, 10, 40), (-2, 1, 15), (-60, -15, 45), (-60, -16, 0), (0, 60, 0), (-0.5, 0.4, 0)],
)
def test_a_deadline_in_an_outage_or_soon_after_moves_by_its_length(start, end, delay):
    season = make_season()
    assert moves(season, start, end) == ({"window_closes": delay} if delay else {})
    assert season.announcements.count() == bool(delay)


def test_the_later_dates_follow_if_they_must_and_the_tape_starts_again():
    season = make_season(live_starts=DEADLINE)
    ts = int(DEADLINE.timestamp())
    Tape.objects.create(season=season, first_ts=ts, last_ts=ts + 10**6, sealed_ts=ts + 60)
    assert moves(season, -20, 5) == dict.fromkeys(CALENDAR[1:], 25)
    assert not Tape.objects.exists()
    assert "Uploads now close at 2026-01-15 00:25 UTC." in season.announcements.get().body


def test_a_season_with_the_same_hidden_tape_does_not_close_before_the_moved_deadline():
    hidden, tape = {"feed": "recorded", "live_starts": DEADLINE}, simulate(0.01, seed=2**100)
    late = make_season("late", **hidden)
    dates = {"window_closes": at(-600), "live_starts": at(-600), "closes": at(5)}
    early = make_season("early", **hidden | dates)
    for season in (late, early):
        attach_tape(season, tape)
    assert moves(early, -30, 10) == {"closes": 35}
    late.refresh_from_db()
    assert early.closes == late.last_upload == at(40)


def test_a_practice_season_closes_later_and_a_chain_season_does_not():
    dates = {"window_closes": at(-99), "live_starts": at(-99), "closes": DEADLINE}
    chain = make_season("chain", format="chain", **dates)
    assert moves(make_season(feed="practice", **dates), -20, 5) == {"closes": 25}
    chain.refresh_from_db()
    assert chain.closes == DEADLINE


def test_an_entrys_own_deadline_moves_too():
    entry = make_entry(make_season(feed="recorded"), "Late", extended_until=at(600))
    assert moves(entry.season, 590, 610) == {}
    entry.refresh_from_db()
    assert entry.extended_until == at(620)
    assert entry.bot.owner.notices.get().subject == "Your deadline has moved"


def test_the_deadline_of_someone_who_has_yet_to_enter_moves_too():
    season, late = make_season(feed="recorded"), make_user("late")
    season.admissions.create(user=late, admitted_at=DEADLINE, extended_until=at(600))
    assert moves(season, 590, 610) == {}
    assert season.last_upload == at(620)
    assert late.notices.get().subject == "Your deadline has moved"


def test_no_run_starts_on_a_deadline_that_passed_while_only_the_workers_were_up():
    season = make_season(feed="recorded", live_starts=DEADLINE)
    attach_tape(season, simulate(1, markets=1, pace=600))
    activate(make_entry(season, "Dip"), BOT)
    record_heartbeat(at(-10))
    start_due_work(at(5))
    assert ("Site", "fault") in [check[:2] for check in status(at(5)).checks]
    record_heartbeat(at(6))
    start_due_work(at(6))
    assert not Run.objects.exists()
    for minutes in range(7, 18):
        record_heartbeat(at(minutes))
    start_due_work(at(17))
    assert Run.objects.count() == 1


def test_an_outage_after_the_deadline_lengthens_the_hour_to_confirm():
    season = make_season(feed="recorded", live_starts=DEADLINE)
    attach_tape(season, simulate(1, markets=1, pace=600))
    entry = make_entry(season, "Dip")
    slip = activate(entry, BOT + "# a slip")
    activate(entry, BOT)
    entry.versions.filter(pk=slip.pk).update(held=True, held_until=at(59))
    record_heartbeat(at(5))
    start_due_work(at(70))
    assert moves(season, 5, 80) == {}
    start_due_work(at(80))
    assert not Run.objects.exists()
    assert "until 2026-01-15 02:14 UTC" in entry.bot.owner.notices.get().body
    confirm(slip, entry.bot.owner, at(133))
    start_due_work(at(133))
    assert Run.objects.get().version == slip


@pytest.mark.parametrize(("down_at", "held_until"), [(-5, -60), (5, 59)])
def test_a_practice_season_does_not_lock_on_a_deadline_that_an_outage_moves(down_at, held_until):
    season = make_season(feed="practice")
    closes, minute = season.closes, timedelta(minutes=1)
    slip = upload(make_entry(season, "Dip"), BOT, OPENS)
    held = {"status": "accepted", "held": True, "held_until": closes + held_until * minute}
    slip.entry.versions.update(**held)

    def is_locked_at(minutes):
        lock_practice(closes + minutes * minute)
        return season.revisions.exclude(locked_at=None).exists()

    record_heartbeat(closes + down_at * minute)
    assert not is_locked_at(70)
    record_heartbeat(closes + 80 * minute)
    assert not is_locked_at(80)
    Deployment.objects.update(up_at=closes + 400 * minute)
    assert is_locked_at(400)


@pytest.fixture
def entry():
    season = make_season(feed="recorded", live_starts=DEADLINE)
    attach_tape(season, simulate(0.01, markets=1, pace=600))
    entry = make_entry(season, "Dip")
    activate(entry, BOT)
    return entry


@pytest.mark.sandbox
def test_a_trial_that_ends_in_an_outage_starts_no_counted_run(entry):
    queued = upload(make_entry(entry.season, "Last"), BOT, at(-11))
    record_heartbeat(at(-10))
    assert try_version(queued, at(5))
    assert not Run.objects.exists()


def test_counted_runs_wait_for_uploads_that_arrived_but_are_not_stored(entry):
    for minutes in (-0.1, 0.1):
        record_heartbeat(at(minutes))
    start_due_work(at(0.2))
    assert not Run.objects.exists()


def test_an_upload_that_could_never_run_is_refused(entry):
    start_due_work(at(1))
    with pytest.raises(Refused, match="has begun the run that counts"):
        upload(entry, BOT + "# later", at(-1))
