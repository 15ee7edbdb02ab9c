"""Feedback tapes, extensions, baselines, and replacing a tape."""

import csv
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from arena.models import Run
from arena.pending_tapes.changes import propose_tape
from arena.tape import parquet
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from ratings import feedback
from ratings.appeals.models import Closing
from seasons import calendar
from seasons.rules import DAY
from submissions.models import Bot, Entry, Member
from tests.arena.runs.support import PEEKER, drifting_tape, negotiator
from tests.ratings.appeals.cups import Cup, signed_in
from tests.support.rows import make_user
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import (
    HOUR,
    T0,
    buyer,
    confirm,
    days,
    on_entries,
    ranks,
    said,
    tool,
    upload_and_run,
    work,
)
from zorlek.lib.errors import Refused

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]


@pytest.fixture
def course(opened, admin_client):
    """Prices rise on the feedback tape, and fall on the hidden one."""
    season = opened("class")
    split = {"use": "split", "split_on": "2020-09-16", "min_trading_days": 0}
    confirm(admin_client, season, days(0.1, 0.1, -0.1, -0.1), **split)
    return season


def test_one_tape_splits_into_a_public_part_and_a_hidden_one(course, client):
    spans = {tape.stage: (tape.first_ts, tape.last_ts + 1) for tape in course.tapes.all()}
    assert spans == {"feedback": (T0, T0 + 2 * DAY), "live": (T0 + 2 * DAY, T0 + 4 * DAY)}
    assert client.get("/seasons/class/feedback-tape.parquet").status_code == 200
    assert client.get("/seasons/class/tape.parquet").status_code == 404
    assert client.get("/seasons/class/live-tape.parquet").status_code == 404
    assert "min_trading_days is now 0" in course.announcements.get().body


def test_a_feedback_tape_may_not_give_the_hidden_one_away(opened, admin_client):
    season = opened("class")
    assert "Split it at" in confirm(admin_client, season, days(0, 0), use="split")
    assert "No bot can be ranked" in confirm(admin_client, season, use="live")
    assert "is too short" in admin_client.get("/admin/").text
    assert "give away the hidden tape" in confirm(admin_client, season, days(0), use="feedback")
    assert season.tapes.count() == 1


def test_a_tape_within_one_day_is_not_offered_a_split(opened, admin_client):
    for slug, tape in (("one", days(0)), ("two", days(0, 0))):
        pending = propose_tape(opened("class", slug=slug), tape, "A tape")
        page = admin_client.get(f"/admin/arena/tape/pending/{pending.pk}/").text
        assert ("Both:" in page) == ("first hidden day" in page) == (slug == "two")


def test_a_tape_with_a_guessable_seed_is_proposed_for_feedback(opened, admin_client):
    season = opened("class")
    pending = propose_tape(season, simulate(0.01, 1), "A tape")
    address = f"/admin/arena/tape/pending/{pending.pk}/"
    proposed = admin_client.get(address).context["form"]["use"].value()
    for use, stages in (("live", []), (proposed, ["feedback"])):
        admin_client.post(address, {"action": "confirm", "use": use})
        assert [tape.stage for tape in season.tapes.all()] == stages


def test_uploads_get_feedback_and_both_ranks_stand_after_the_close(course, client):
    entered(course, "Bold", buyer(100))
    timid = entered(course, "Timid", buyer(1))
    work(course)
    assert [(row.run.entry.bot.name, row.rank) for row in feedback.board(course)] == [
        ("Bold", 1),
        ("Timid", 2),
    ]
    assert ranks(course) == {}
    assert timid.runs.get().seed != course.seed
    assert "Final rank" not in client.get("/seasons/class/feedback/").text
    with time_machine.travel(course.closes):
        work(course)
        page = client.get("/seasons/class/feedback/")
    assert [(row.rank, final.rank) for row, final in page.context["page"]] == [(1, 2), (2, 1)]


def test_a_team_chooses_the_version_that_counts(course):
    entry = entered(course, "Ada", buyer(1))
    first, client = entry.active_version, signed_in(entry.bot.owner)
    choose = f"/dashboard/versions/{first.pk}/choose/"
    assert signed_in(make_user("rival")).post(choose).status_code in (403, 404)
    client.post(choose)
    second = upload_and_run(entry, buyer(2))
    assert (entry.active_version, second.runs.get().status) == (first, "finished")
    client.post(choose, {"latest": ""})
    entry.refresh_from_db()
    assert (entry.active_version, entry.chosen_version) == (second, None)
    client.post(choose)
    with time_machine.travel(course.window_closes):
        client.force_login(entry.bot.owner)
        assert "closed at" in client.post(choose, {"latest": ""}, follow=True).text
        work(course)
    assert entry.runs.get(counts=True).version == first


def test_breaking_a_rule_on_the_feedback_tape_only_warns(course):
    entry = entered(course, "Ada", PEEKER)
    work(course)
    assert (entry.runs.get().reason, entry.is_disqualified()) == ("lookahead", False)
    assert "stopped on the feedback tape" in entry.bot.owner.notices.first().subject


def test_hidden_runs_wait_for_an_extension(course, admin_client):
    late, prompt = entered(course, "Late", buyer(1)), entered(course, "Prompt", buyer(5))
    until = course.window_closes + 5 * HOUR
    assert "move the season's Closes" in on_entries(
        admin_client, "extend", late, until=course.closes
    )
    on_entries(admin_client, "extend", late, until=until)
    newer = upload_and_run(late, buyer(2), until - HOUR)
    assert not Run.objects.filter(counts=True).exists()
    with pytest.raises(Refused, match="closed at"):
        upload_and_run(prompt, buyer(2), until - HOUR)
    work(course, until)
    assert late.runs.get(counts=True).version == newer


def test_an_extension_after_the_deadline_runs_the_entry_again(opened, admin_client):
    season = opened("class", 14.2, settings={"min_trading_days": 0})
    attach_tape(season, days(0.1))
    late = entered(season, "Late", buyer(1))
    entered(season, "Prompt", buyer(5))
    work(season)
    until = timezone.now().replace(microsecond=0) + HOUR
    on_entries(admin_client, "extend", late, until=until)
    work(season)
    assert Run.objects.get().entry.bot.name == "Prompt"
    work(season, season.closes)
    assert ranks(season) == {"Prompt": 1, "Late": 2}


def test_a_baseline_is_labelled_and_takes_no_rank_award_or_prize(opened, admin_client, client):
    season = opened("hackathon", prize_pool=100, settings={"min_trading_days": 0, "max_entries": 1})
    attach_tape(season, days(-0.1))
    assert "Added" in tool(admin_client, season, "baselines", starters=["dip", "favourite"])
    work(season)
    removed = season.entries.get(bot__name="Favourite (baseline)")
    assert "is removed" in tool(admin_client, season, "remove-baseline", entry=removed.pk)
    loser = entered(season, "Loser", buyer(100))
    work(season, season.appeals_close)
    assert ranks(season) == {"Dip (baseline)": None, "Loser": 1}
    assert [payout.entry for payout in season.payouts.all()] == [loser]
    assert not season.entries.filter(is_baseline=True, awards__isnull=False).exists()
    assert "Dip (baseline)" in client.get("/seasons/hackathon/composite/").text
    assert "is over" in tool(admin_client, season, "baselines", starters=["trend"])


def test_a_season_waits_for_its_tape_and_makes_the_wait_up(opened, admin_client, client):
    season, now = opened("class", 40, settings={"min_trading_days": 0}), timezone.now()
    entered(season, "Ada", buyer(1))
    work(season)
    assert "Waiting for its tape" in client.get("/seasons/class/").text
    assert "Class has no tape" in admin_client.get("/admin/").text
    assert client.get("/api/v1/seasons/class").json()["seed"] is None
    confirm(admin_client, season, days(0.1))
    assert calendar.current_step(season, timezone.now()).label == "Running"
    assert season.appeals_close - now > timedelta(days=8, minutes=-1)
    work(season, season.closes)
    assert ranks(season) == {"Ada": 1}


def test_a_short_tape_is_confirmed_again_with_a_lower_setting(opened, admin_client):
    season = opened("class", 14.5)
    tape = attach_tape(season, days(0.1, 0.1))
    entered(season, "Ada", buyer(100))
    work(season)
    tool(admin_client, season, "replace", tape=tape.pk, reason="Nobody could be ranked.")
    confirm(admin_client, season, min_trading_days=2)
    work(season, season.closes)
    assert ranks(season) == {"Ada": 1}


def test_a_tape_is_replaced_after_the_lock_on_the_public_record(on_postgres, client):
    bots = {"Sharp": negotiator(0.06), "Soft": negotiator(-0.02), "Peeker": PEEKER}
    cup = Cup(bots, tape=drifting_tape(120), format="arena", prize_pool=0).lock()
    season, keeper, old = cup.season, signed_in(cup.maintainer), cup["Sharp"].runs.get()
    first, matches = season.revisions.get(), season.matches.count()
    tool(keeper, season, "replace", tape=old.tape_id, reason="It was last year's.")
    assert not cup["Peeker"].is_disqualified()
    keeper.post(f"/admin/arena/tape/pending/{season.pending_tape.pk}/", {"action": "discard"})
    confirm(keeper, season, drifting_tape(180))
    assert season.hides_tape(timezone.now())
    with time_machine.travel(season.appeals_close):
        work(season)
        page = said(client.get("/seasons/cup/revisions/"))
        assert ("It was last year's." in page, "Changes in revision 2" in page) == (True, True)
        assert "Its tape was replaced" in client.get(old.get_absolute_url()).text
        assert old.tape.sha256 in client.get("/seasons/cup/announcements/").text
        old = Run.objects.get(pk=old.pk)
        for address in (old.get_absolute_url(), old.tape.download_url, "/api/v1/seasons/cup/runs"):
            assert client.get(address).status_code == 200
        keeper.force_login(cup.maintainer)
        assert "Replace a tape" not in keeper.get(f"/admin/seasons/season/{season.pk}/tools/").text
    assert season.matches.exclude(score=None).count() > matches
    assert cup.ranks("rating", first) == cup.ranks("rating")
    assert Closing.objects.get().finalised_at


def test_the_gradebook_has_a_row_for_each_person(course, admin_client):
    entry = entered(course, "=Ada", buyer(100))
    mate = make_user("zoe", last_name="Müller")
    Member.objects.create(season=course, entry=entry, user=mate, seat=2, attested_at=course.closes)
    course.admissions.create(user=make_user("idle"), admitted_at=course.closes)
    work(course, course.closes)
    text = admin_client.get(f"/admin/seasons/season/{course.pk}/gradebook/").content
    ada, idle, zoe = csv.DictReader(text.decode("utf-8-sig").splitlines())
    assert (ada["bot"], ada["rank"], ada["feedback_rank"]) == ("'=Ada", "1", "1")
    assert float(ada["feedback_score"]) > 40 > float(ada["score"]) == float(zoe["score"])
    assert (zoe["last_name"], idle["status"]) == ("Müller", "not entered")


def test_a_practice_tape_is_replaced_and_only_the_new_one_runs_again(opened, admin_client):
    season = opened("practice", settings={"min_trading_days": 0})
    tape = attach_tape(season, days(0.1))
    entry = entered(season, "Ada", buyer(100))
    work(season)
    upload_and_run(entry, buyer(50))
    tool(admin_client, season, "replace", tape=tape.pk, reason="It is stale.")
    admin_client.post(f"/admin/arena/tape/pending/{season.pending_tape.pk}/", {"action": "discard"})
    confirm(admin_client, season, days(-0.1))
    work(season)
    upload_and_run(entry, buyer(100))
    assert entry.runs.get(counts=True).tape == season.tapes.get(stage="live")
    assert set(entry.runs.filter(tape=tape).values_list("status", flat=True)) == {"replaced"}
    assert entry.standings.get(board="composite").total_return < 0


def test_the_command_splits_a_tape(opened, tmp_path, capsys):
    season, tape = opened("class"), days(0.1, 0.1)
    with (path := tmp_path / "tape.parquet").open("wb") as file:
        parquet.write(file, tape.blocks(), tape.markets, tape.origin)
    call_command("attach_tape", "class", str(path), split="2020-09-15")
    assert season.has_feedback_tape
    assert "No bot can be ranked" in capsys.readouterr().err


def test_a_student_who_has_uploaded_nothing_gets_an_extension(opened, admin_client, client):
    season = opened("class", 14.2, join_code="owls", unlisted=True)
    attach_tape(season, days(0.1))
    attach_tape(season, days(0.1, market="snow"), "feedback")
    student, until = signed_in(make_user("late")), timezone.now().replace(microsecond=0) + HOUR
    assert "Submit a bot" not in student.get("/seasons/class/").text
    tool(admin_client, season, "extend", username="Late@example.org", until=until)
    assert "/seasons/class/submit/" in student.get("/dashboard/").text
    assert "feedback-tape.parquet" in student.get("/seasons/class/submit/").text

    package = SimpleUploadedFile("bot.py", buyer(5).encode())
    form = {"name": "Late", "package": package, "adult": "on", "own_work": "on"}
    assert student.post("/seasons/class/submit/", form).status_code == 302
    page = student.get("/seasons/class/").text
    assert all(words in page for words in ("With your extension", "Submit a bot"))
    assert "Submit a bot" not in client.get("/seasons/class/").text
    work(season, until)
    assert Run.objects.get(counts=True).status == "finished"


def test_a_thousand_people_fit_the_gradebook_and_the_lists(opened, admin_client):
    season = opened("class")
    users = User.objects.bulk_create(User(username=f"u{n}") for n in range(1_100))
    at = {"created_at": season.window_opens}
    bots = Bot.objects.bulk_create(Bot(slug=u, name=u, owner=u, **at) for u in users[::5])
    entries = Entry.objects.bulk_create(Entry(season=season, bot=bot, **at) for bot in bots)
    seat = {"season": season, "attested_at": season.window_opens}
    Member.objects.bulk_create(
        Member(entry=entries[n // 5], user=user, seat=n % 5 + 1, **seat)
        for n, user in enumerate(users)
    )
    gradebook = admin_client.get(f"/admin/seasons/season/{season.pk}/gradebook/")
    assert len(gradebook.text.splitlines()) == 1_101
    assert admin_client.get("/api/v1/seasons/class/entries?limit=500").json()["count"] == 220
    assert admin_client.get("/admin/submissions/entry/").status_code == 200
