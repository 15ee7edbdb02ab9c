from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django_q.models import Task

from arena.models import Ledger, Run, Tape
from arena.runs import queue
from ratings.appeals.jobs import close_seasons
from seasons.models import Season
from submissions.models import Notice, Version
from submissions.notices import notify_team
from tests.support.postgres import connected_to, free_port
from tests.support.rows import make_season, make_user
from zorlek.site.operations import machines
from zorlek.site.operations.alerts import watch
from zorlek.site.operations.status import status
from zorlek.site.templatetags.operations import code_spans

pytestmark = pytest.mark.sandbox


def troubles(live):
    return {check.name: check.level for check in status(live.now).checks if check.level != "ok"}


def get(client, live, path):
    with time_machine.travel(live.now, tick=False):
        return client.get(path)


def test_a_healthy_season_shows_the_feeds_age_and_each_runs_lag(live, client):
    assert troubles(live) == {}
    text = get(client, live, "/status/").text
    assert "Everything is running" in text
    assert "Last heard 0 s ago, and sealed to 5 s ago." in text
    assert "&lt;b&gt;Dip&lt;/b&gt;" in text
    assert ">10 s<" in text


def test_a_stale_feed_is_a_fault_and_its_waiting_runs_are_not(live):
    live.wait(110, feed=False)
    assert troubles(live) == {}
    live.wait(600, feed=False)
    assert troubles(live) == {"Feed of Spring": "fault"}


def test_a_feed_that_is_heard_but_not_stored_is_a_fault(live):
    live.wait(200, feed=False)
    Tape.objects.update(heard_at=live.now, lease_until=live.now + timedelta(seconds=9))
    assert "cannot store" in status(live.now).checks[0].detail


def test_a_live_season_with_no_markets_is_a_fault(live):
    make_season("summer")
    assert troubles(live) == {"Feed of Summer": "fault"}


def test_a_run_is_behind_and_then_stuck(live):
    live.wait(200, runs=False)
    assert troubles(live) == {"Runs": "warning"}
    live.wait(500, runs=False)
    assert troubles(live) == {"Runs": "fault"}
    Run.objects.update(status="paused")
    assert troubles(live) == {"Runs": "warning"}


def test_a_recorded_run_may_wait_its_turn_but_not_keep_failing(live):
    Season.objects.update(feed="recorded")
    Run.objects.update(status="queued", reached_ts=None, advanced_at=None)
    queue.note_moving(live.now)
    assert troubles(live) == {}
    Run.objects.update(failure="The store could not write.")
    assert troubles(live) == {"Runs": "fault"}


def test_a_failing_live_run_is_a_fault_at_once(live, client):
    Run.objects.update(failure="The store is away.")
    full = get(client, live, "/healthz?full")
    assert (full.status_code, full.text[:23]) == (503, "Runs: 1 run: 1 failing.")


def test_a_ledger_that_cannot_read_on_is_a_warning_at_once(live):
    chain = make_season("algo", format="chain")
    Ledger.objects.create(season=chain, round=5, ts=live.now.timestamp(), problem="HTTP 503")
    assert troubles(live) == {"Ledger of Algo": "warning"}


def test_a_close_that_fails_is_not_swallowed(live):
    Season.objects.update(settings={"taker_fee": "unreadable"})
    Run.objects.update(status="finished")
    with pytest.raises(ExceptionGroup):
        close_seasons(live.season.closes)


def test_a_silent_cluster_is_a_fault(live):
    live.wait(90, workers=["short", "long", "editor"])
    assert troubles(live) == {"Workers: trial runs": "fault"}


def test_advice_shows_its_commands_as_code(live, admin_client):
    live.wait(600, feed=False)
    Tape.objects.update(lease_owner="", lease_until=None)
    text = get(admin_client, live, "/status/").text
    assert ("<code>zorlek serve</code>" in text, "`" in text) == (True, False)
    assert code_spans("`<b>` <i>") == "<code>&lt;b&gt;</code> &lt;i&gt;"


def test_a_job_is_a_fault_only_while_it_keeps_failing(live):
    def turn(success):
        live.wait(60)
        times = {"started": live.now, "stopped": live.now}
        Task.objects.create(id=str(live.now), func="refresh", success=success, **times)
        return troubles(live)

    found = [turn(success) for success in (False, False, False, True)]
    assert found == [{}, {}, {"Timetable": "fault"}, {}]


def test_late_uploads_mail_and_ledgers_are_warnings(live, settings):
    settings.SENDS_MAIL = True
    Version.objects.update(status="queued")
    notify_team(live.run.entry, "key", "Subject", "Body", live.now - timedelta(hours=1))
    Ledger.objects.create(season=make_season("algo", format="chain"), round=5, ts=0)
    assert troubles(live) == dict.fromkeys(["Uploads", "Mail", "Ledger of Algo"], "warning")


def test_only_maintainers_see_why_a_machine_failed(live, client, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(machines, "FULL_BYTES", 10**18)
    machines.report_this_machine(live.now)
    Run.objects.update(failure="Cannot write /srv/private")
    assert troubles(live) == {"Runs": "fault", "Sandbox": "fault", "Disk": "fault"}
    secrets = ("needs bubblewrap", "/srv/private", "least room")
    assert not any(secret in get(client, live, "/status/").text for secret in secrets)
    client.force_login(make_user("keeper", is_staff=True))
    assert all(secret in get(client, live, "/status/").text for secret in secrets)


def test_the_page_makes_as_many_queries_for_many_runs(live, client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            get(client, live, "/status/")
        return len(made)

    queries()  # a process's first page also reads the site's profile
    few = queries()
    for number in range(20):
        live.add_run(f"Bot {number}")
    assert queries() == few


def test_healthz_fails_on_a_fault_only_when_asked_in_full(live, client):
    assert get(client, live, "/healthz?full").text == "ok\n"
    live.wait(200, feed=False)
    assert get(client, live, "/healthz").status_code == 200
    full = get(client, live, "/healthz?full")
    assert (full.status_code, full.text[:15]) == (503, "Feed of Spring:")


def test_healthz_fails_without_a_database(client, django_db_blocker):
    with django_db_blocker.unblock(), connected_to(f"postgres://a@127.0.0.1:{free_port()}/b"):
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(("broken", "name"), [("feed", "Feed of Spring"), ("runs", "Runs")])
def test_maintainers_hear_of_a_fault_once_a_day_and_of_its_end(live, broken, name):
    keeper = make_user("keeper", is_staff=True)

    def told(seconds, **parts):
        live.wait(seconds, **parts)
        watch(live.now)
        return [notice.subject for notice in Notice.objects.order_by("pk")]

    assert told(700, **{broken: False}) == []
    assert told(60, **{broken: False}) == told(60, **{broken: False}) == [f"Fault: {name}"]
    assert told(86_400, **{broken: False}) == [f"Fault: {name}"] * 2
    assert told(60)[2:] == told(60)[2:] == [f"Recovered: {name}"]
    assert keeper.notices.count() == 3


def test_a_restart_wakes_nobody(live):
    make_user("keeper", is_staff=True)
    for workers in (["short"], ["short", "trials", "long", "editor"]):
        live.wait(61, workers=workers)
        watch(live.now)
    assert not Notice.objects.exists()
