from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django_q.models import OrmQ

from arena.models import Run
from ratings import standings
from ratings.appeals import audits, closing, decisions, jobs, replays
from ratings.appeals.models import Audit, Closing
from ratings.models import Award
from submissions import conduct
from tests.arena.runs.support import GAMBLER, PEEKER
from tests.ratings.appeals.cups import SECOND, Cup, act, buyer, played_cup
from zorlek.lib import store
from zorlek.lib.errors import Refused
from zorlek.lib.leases import claim

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]


def audited():
    return {audit.entry.bot.name: audit.status for audit in Audit.objects.all()}


def test_the_job_locks_at_the_close_audits_and_finalises_once(client):
    cup = played_cup()
    season = cup.season
    jobs.close_seasons(season.closes - SECOND)
    assert not Closing.objects.exists()

    for _ in range(2):
        jobs.close_seasons(season.closes)
    assert standings.latest(season).locked_at == season.closes
    assert audited() == {"Gold": "queued", "Silver": "queued"}
    assert [task.key for task in OrmQ.objects.all()] == ["long", "long"]

    for task in [*OrmQ.objects.all()] * 2:
        jobs.run_audit(*task.args())
    assert audited() == {"Gold": "cleared", "Silver": "cleared"}
    assert {audit.attempt for audit in Audit.objects.all()} == {1}
    audit = cup["Gold"].audits.get()
    assert cup["Gold"].runs.get().journal_hash in client.get(audit.get_absolute_url()).text

    jobs.close_seasons(season.appeals_close - SECOND)
    assert not Award.objects.exists()
    jobs.close_seasons(season.appeals_close)
    assert Closing.objects.get().finalised_at == season.appeals_close
    assert Award.objects.get(kind="composite-1").entry == cup["Gold"]
    assert season.revisions.count() == 1


def test_the_lock_waits_for_every_run_and_practice_never_locks():
    cup = Cup({"Gold": buyer(1)})
    Run.objects.update(status="paused")
    practice = Cup({"Trainee": buyer(1)}, "practice", feed="practice", prize_pool=0)
    jobs.close_seasons(cup.now)
    practice.lock()
    assert not Closing.objects.exists()
    assert cup.holds() == ["The standings are not locked yet."]


def test_when_a_leader_falls_the_next_is_audited(monkeypatch):
    monkeypatch.setattr(audits, "TOP", 1)
    cup = Cup({"Gold": buyer(300), "Silver": buyer(200)}, prize_pool=0).lock().replay()
    assert (audited(), cup.holds()) == ({"Gold": "cleared"}, [])
    decisions.disqualify(cup["Gold"], "copying", "It is a copy.", cup.maintainer, cup.now)
    assert audited() == {"Gold": "cleared", "Silver": "queued"}
    assert cup.holds() == ["Audits have not cleared for Silver."]


def test_a_bot_that_does_not_repeat_fails_and_waits_for_a_maintainer():
    cup = Cup({"Dice": GAMBLER}).lock().replay()
    audit = Audit.objects.get()
    assert audit.status == "failed"
    assert "the bot gave a different answer" in audit.summary
    assert cup.maintainer.notices.get().subject == "The audit of Dice in Cup failed"
    assert (cup.ranks(), cup.holds()) == ({"Dice": 1}, ["Audits have not cleared for Dice."])

    assert "required" in act(cup.maintainer, audit, "excuse", reason=" ").text
    act(cup.maintainer, audit, "excuse", reason="Another CPU rounds differently.")
    assert (audited(), cup.holds()) == ({"Dice": "excused"}, [])
    assert "Only a replay that failed" in act(cup.maintainer, audit, "excuse", reason="Again").text
    assert cup["Dice"].decisions.count() == 1


def test_a_run_from_an_earlier_release_still_fails_on_a_result_that_its_orders_do_not_give():
    cup = Cup({"Dice": GAMBLER})
    cup["Dice"].runs.update(release="0.1.1", closes=[11_000_000_000])
    cup.lock().replay()
    audit = Audit.objects.get()
    assert audit.status == "failed"
    assert audit.summary.startswith("Close 1 is given as 11000000000")


def test_a_stored_result_that_the_journal_does_not_give_fails_and_an_appeal_corrects_it():
    cup = played_cup()
    honest = cup["Silver"].runs.get().closes
    cup["Silver"].runs.update(closes=[11_000_000_000])
    cup.lock().replay()
    assert cup.ranks() == {"Silver": 1, "Gold": 2}
    assert "Close 1 is given as 11000000000" in cup["Silver"].audits.get().summary

    cup.decide(cup.appeal("Silver", by="Gold", remedy="correct"), True, True, True)
    assert cup["Silver"].runs.get().closes == honest
    assert cup.ranks() == {"Gold": 1, "Silver": 2}
    assert cup.replay().holds() == []


def test_our_own_fault_counts_against_nobody_and_is_tried_again(cup, client):
    name = cup["Gold"].active_version.package
    package, audit = store.get(name), cup["Gold"].audits.get()
    default_storage.delete(name)
    assert replays.perform(audit.pk, lambda: cup.now) is None
    audit.refresh_from_db()
    assert (audit.status, audit.is_excusable) == ("queued", True)
    assert name in audit.failure
    assert name not in client.get(audit.get_absolute_url()).text

    store.put("packages", package, ".zip")
    jobs.close_seasons(cup.now + jobs.RESEND_AFTER)
    assert (audit.pk,) in [task.args() for task in OrmQ.objects.all()]
    assert cup.replay().holds() == []


def test_a_replay_whose_worker_died_is_taken_over_when_its_lease_ends(on_postgres):
    cup = Cup().lock()
    audit = cup["Gold"].audits.get()
    claim(Audit.objects.all(), audit.pk, cup.now, replays.LEASE_TERM, status="running")
    assert replays.perform(audit.pk, lambda: cup.now + replays.LEASE_TERM - SECOND) is None
    assert replays.perform(audit.pk, lambda: cup.now + replays.LEASE_TERM).status == "cleared"


def forward_cup():
    """It has leaders before its close, as a season with a hidden tape does not."""
    cup = played_cup()
    cup.season.forward = True
    cup.season.save()
    return cup


def test_a_replay_of_over_three_days_starts_that_long_before_the_close():
    cup = forward_cup()
    day, closes = timedelta(days=1), cup.season.closes
    standings.refresh(cup.season, closes - 10 * day)
    cup["Gold"].runs.update(cpu_seconds=(5 * day).total_seconds())
    cup["Silver"].runs.update(cpu_seconds=(3 * day).total_seconds())
    jobs.close_seasons(closes - 5 * day - SECOND)
    assert audited() == {}
    for now in (closes - 5 * day, closes - day):
        jobs.close_seasons(now)
    assert audited() == {"Gold": "queued"}
    cup.replay().lock()
    assert cup["Gold"].audits.get().status == "cleared"


def test_early_audits_count_waiting_and_leave_half_of_the_long_workers_free(settings):
    settings.Q_CLUSTER = settings.Q_CLUSTER | {"ALT_CLUSTERS": {"long": {"workers": 3}}}
    cup, day = forward_cup(), timedelta(days=1)
    standings.refresh(cup.season, cup.season.closes - 10 * day)
    cup["Gold"].runs.update(cpu_seconds=(5 * day).total_seconds())
    cup["Silver"].runs.update(waited_seconds=(80 * day).total_seconds())
    for _ in range(2):
        audits.queue_early(cup.season, cup.season.closes - day)
    assert audited() == {"Silver": "queued"}


def test_a_bot_that_is_far_slower_in_its_audit_is_stopped(monkeypatch):
    monkeypatch.setattr(replays, "SPARE_S", -3600)
    monkeypatch.setattr("arena.engine.replay.replay._REPORT_EVERY_S", -1)
    cup = played_cup()
    audit = Audit.objects.create(entry=cup["Gold"], queued_at=cup.now)
    audit = replays.perform(audit.pk, lambda: cup.now)
    assert (audit.status, "took far longer than in its run" in audit.summary) == ("failed", True)
    assert "ok      The stored results" in audit.log


def test_a_reinstated_bot_runs_on_before_the_standings_are_revised():
    sly = PEEKER.replace("self.calls > 20", "state.ts % 60 == 30")
    cup = Cup({"Gold": buyer(300), "Peeker": sly}).lock().replay()
    assert cup.ranks() == {"Gold": 1, "Peeker": None}

    cup.decide(cup.appeal("Peeker", by="Peeker", remedy="reinstate"), True, True, False)
    assert cup.season.revisions.count() == 1
    assert "A decision is waiting for the next revision of the standings." in cup.holds()
    cup.run_bots()
    assert cup.lock().ranks() == {"Gold": 1, "Peeker": 2}
    assert cup.replay().holds() == []


def test_a_ruling_made_elsewhere_is_noticed_and_explained(cup):
    conduct.disqualify(cup["Gold"], "copying", "A flag was upheld.", cup.now, by=cup.maintainer)
    assert closing.is_outdated(Closing.objects.get())
    jobs.close_seasons(cup.now)
    assert standings.latest(cup.season).reason == "Gold: disqualified. A flag was upheld."
    assert cup.payouts() == {"Silver": 4000}


def test_a_maintainer_who_is_entered_rules_on_nothing(cup):
    rival = cup.builder("Silver")
    rival.is_staff = True
    with pytest.raises(Refused, match="another maintainer"):
        decisions.disqualify(cup["Gold"], "copying", "Mine is better.", rival, cup.now)
