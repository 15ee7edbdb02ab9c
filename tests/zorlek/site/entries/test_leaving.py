"""Withdrawing, renaming, changing a team, and deleting an account."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from arena.runs import withdrawal
from arena.runs.schedule import schedule_runs
from ratings import standings
from submissions import bots, conduct, entries, teams, uploads
from submissions.models import Bot, Entry, Notice
from tests.arena.runs.support import (
    entry_that_ran,
    going_live,
    play,
    run_all,
    trader,
    upload_and_try,
)
from tests.support.command import zorlek
from tests.support.rows import OPENS, make_entry, make_season, make_user
from zorlek.lib.errors import Refused
from zorlek.site.accounts.personal_data import KINDS, delete_account, export

pytestmark = pytest.mark.django_db

NOW = OPENS + timedelta(days=2)


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(NOW)


@pytest.fixture
def ran(client):
    """An entry on a practice season's board, with its builder signed in."""
    entry = entry_that_ran(NOW)
    standings.refresh(entry.season, NOW)
    client.force_login(entry.bot.owner)
    return entry


def join(entry, user, **choices):
    invitation = teams.invite(entry, entry.bot.owner, user.username, NOW)
    return teams.accept(invitation, NOW, attested=True, **choices)


def reject_an_upload(entry):
    uploads.receive(entry, entry.bot.owner, b"not a zip", NOW)
    entry.versions.update(status="rejected")


def test_an_entry_that_never_ran_is_withdrawn_whole_after_a_question(client, ada):
    entry = make_entry(make_season(), "Dip", ada)
    uploads.receive(entry, ada, b"zip", NOW)
    url = f"/dashboard/entries/{entry.pk}/withdraw-entry/"
    assert "Withdraw Dip?" in client.get(url).text
    assert Entry.objects.exists()
    assert "is withdrawn" in client.post(url, follow=True).text
    assert client.post(url, follow=True).status_code == 200
    assert (Entry.objects.count(), Bot.objects.count()) == (0, 0)


@pytest.mark.sandbox
def test_an_extension_outlasts_a_withdrawal(ada):
    season = make_season(feed="recorded")
    late, until = (season.window_closes + timedelta(hours=hours) for hours in (1, 2))
    withdrawal.withdraw(make_entry(season, "Slip", ada, extended_until=until), ada, late)
    assert entries.enter(season, ada, "Dip", late, attested=True).extended_until == until


def test_an_extension_ends_on_joining_a_team_so_counted_runs_do_not_wait_for_it(ada):
    season = make_season(feed="recorded")
    until = season.window_closes + timedelta(days=2)
    season.admissions.create(user=ada, admitted_at=NOW, extended_until=until)
    team = make_entry(season, "Dip")
    invitation = teams.invite(team, team.bot.owner, ada.username, NOW)
    assert season.last_upload == until
    teams.accept(invitation, NOW, attested=True)
    assert season.last_upload == season.window_closes


@pytest.mark.sandbox
def test_a_practice_entry_leaves_the_board_and_can_come_back(client, ran):
    season, owner, first = ran.season, ran.bot.owner, ran.runs.get()
    client.post(f"/dashboard/entries/{ran.pk}/withdraw-entry/")
    assert not standings.latest(season).standings.exists()
    assert client.get("/api/v1/seasons/season/entries").json()["count"] == 0
    assert entries.entry_of(season, owner) is None

    back = entries.enter(season, owner, "ada", NOW, attested=True)
    upload_and_try(back, trader(), NOW)
    run_all(NOW)
    assert standings.ranked(standings.refresh(season, NOW), "composite").get().run == first


@pytest.mark.sandbox
def test_a_live_entry_stops_and_is_listed_as_withdrawn(client):
    [run] = going_live(trader())
    entry, season = run.entry, run.entry.season
    play(run, run.tape.first_ts + 50)
    withdrawal.withdraw(entry, entry.bot.owner, season.live_starts)
    assert (play(run).status, run.reason) == ("disqualified", "withdrawn")
    standings.refresh(season, season.live_starts)
    for path in ("/seasons/season/unranked/", "/seasons/season/", "/bots/ada/", f"/runs/{run.pk}/"):
        page = client.get(path).text
        assert "Withdrawn" in page
        assert "Disqualified" not in page
    conduct.reinstate(entry, "It was a slip.", season.live_starts, by=make_user("maintainer"))
    schedule_runs(season.live_starts)
    assert play(run).status == "finished"


def test_withdrawing_escapes_no_ruling_and_changes_no_closed_season(ada):
    entry = make_entry(make_season(), "Dip", ada)
    with pytest.raises(Refused, match="Only the builder who entered"):
        withdrawal.withdraw(entry, join(entry, make_user("bob")).user, NOW)
    with pytest.raises(Refused, match="has closed"):
        withdrawal.withdraw(entry, ada, entry.season.closes)
    conduct.disqualify(entry, "copying", "Copied.", NOW, by=make_user("maintainer"))
    with pytest.raises(Refused, match="already out"):
        withdrawal.withdraw(entry, ada, NOW)


def test_a_rejected_first_upload_is_not_public_and_bars_no_team(client, ada):
    season = make_season()
    reject_an_upload(make_entry(season, "Oops", make_user("bob")))
    assert client.get("/bots/oops/").status_code == 404
    assert client.get("/api/v1/bots/oops").status_code == 404
    assert client.get("/api/v1/seasons/season/entries").json()["count"] == 0
    team = make_entry(season, "Dip", ada)
    join(team, make_user("bob"), delete_own=True)
    assert list(season.entries.all()) == [team]


@pytest.mark.sandbox
def test_a_bot_is_renamed_until_it_has_run(client, ran):
    edit = f"/dashboard/entries/{ran.pk}/bot/"
    client.post(edit, {"name": "Other", "description": "Buys <b>dips</b>.\r\nSlowly."})
    ran.bot.refresh_from_db()
    assert (ran.bot.name, ran.bot.description) == ("Ada", "Buys <b>dips</b>.\nSlowly.")
    assert "Buys &lt;b&gt;dips" in client.get("/bots/ada/").text
    with pytest.raises(Refused, match="has run"):
        bots.rename(ran.bot, ran.bot.owner, "Other")

    new = make_entry(ran.season, "Tpyo")
    client.force_login(new.bot.owner)
    edit = f"/dashboard/entries/{new.pk}/bot/"
    assert "already has a bot" in client.post(edit, {"name": "ADA"}).text
    client.post(edit, {"name": "Typo"})
    assert [client.get(f"/bots/{slug}/").status_code for slug in ("tpyo", "typo")] == [404, 200]


def test_the_founder_removes_a_team_mate_who_is_told(client, ada):
    entry, bob = make_entry(make_season(), "Dip", ada), make_user("bob")
    url = f"/dashboard/entries/{entry.pk}/remove/{join(entry, bob).pk}/"
    with pytest.raises(Refused, match="Only the builder who entered"):
        teams.remove(entry, bob, "ada", NOW)
    assert "Remove bob from Dip?" in client.get(url).text
    client.post(url)
    assert "no longer on the team" in client.post(url, follow=True).text
    assert not entries.is_member(entry, bob)
    assert bob.notices.filter(subject__contains="removed you").exists()


def test_a_second_click_on_accept_or_leave_is_answered_in_words(client, ada):
    entry = make_entry(make_season(), "Dip")
    invitation = teams.invite(entry, entry.bot.owner, "ada", NOW)
    accept = f"/dashboard/invitations/{invitation.pk}/accept/"
    for words in ("You have joined", "already been answered"):
        assert words in client.post(accept, {"adult": "on", "own_work": "on"}, follow=True).text
    leave = f"/dashboard/entries/{entry.pk}/leave/"
    assert "Leave Dip?" in client.get(leave).text
    for words in ("You have left", "not on that team"):
        assert words in client.post(leave, follow=True).text


def test_a_larger_team_has_an_invitation_for_each_free_seat(ada):
    entry = make_entry(make_season(rules={"max_team_size": 3}), "Dip", ada)
    sent = [teams.invite(entry, ada, make_user(name).username, NOW) for name in ("b", "c", "d")]
    assert [teams.accept(each, NOW, attested=True).seat for each in sent[1:]] == [2, 3]
    with pytest.raises(Refused, match="at most three"):
        teams.invite(entry, ada, "b", NOW)


@pytest.mark.sandbox
def test_the_export_has_the_account_and_every_package(client, ran):
    archive = zipfile.ZipFile(io.BytesIO(client.post("/accounts/data/export/").getvalue()))
    account, version = json.loads(archive.read("account.json")), ran.active_version
    assert account["email"] == ran.bot.owner.email
    assert account["entries"][0]["standings"][0]["rank"] == 1
    download = client.get(f"/dashboard/versions/{version.pk}/download/").content
    assert archive.read(f"season/ada/{version}.zip") == download
    assert b"call 300" in archive.read(f"season/ada/run-{ran.runs.get().pk}.log")


@pytest.mark.sandbox
def test_a_deleted_builders_rank_stays_anonymous_and_verifies(client, ran, time_machine, tmp_path):
    season, owner, run = ran.season, ran.bot.owner, ran.runs.get()
    time_machine.move_to(season.closes)
    standings.lock(season, season.closes)
    bundle = f"/runs/{run.pk}/bundle.zip"
    (tmp_path / "before.zip").write_bytes(client.get(bundle, follow=True).getvalue())
    owner.set_password("a long way round")
    owner.save()
    client.force_login(owner)
    assert client.get("/accounts/data/").url.startswith("/accounts/reauthenticate/")
    client.post("/accounts/reauthenticate/", {"password": "a long way round"})
    assert "to confirm." in client.post("/accounts/data/", {"username": "no"}).context["error"]
    client.post("/accounts/data/", {"username": owner.username})

    assert client.get("/dashboard/").status_code == 302
    assert not User.objects.filter(email__contains="ada").exists()
    row = standings.ranked(standings.latest(season), "composite").get()
    assert (row.rank, row.entry.bot.name.split()[0]) == (1, "Anonymous")
    for path in ("/seasons/season/boards/composite.csv", row.entry.bot.get_absolute_url()):
        assert not {b"Ada", b"ada-builder"} & set(client.get(path).getvalue().split())
    (tmp_path / "after.zip").write_bytes(client.get(bundle, follow=True).getvalue())
    (tmp_path / "hashes.json").write_bytes(client.get("/seasons/season/hashes.json").getvalue())
    for name in ("before.zip", "after.zip"):
        result = zorlek("verify", tmp_path / name, "--hashes", tmp_path / "hashes.json")
        assert result.returncode == 0, result.stdout + result.stderr


def test_deleting_an_account_withdraws_its_own_entries_and_passes_on_a_teams(ada):
    make_entry(make_season("one"), "Solo", ada)
    shared, bob = make_entry(make_season("two"), "Shared", ada), make_user("bob")
    join(shared, bob)
    delete_account(ada, timezone.now())
    assert list(Bot.objects.values_list("name", "owner")) == [("Shared", bob.pk)]
    assert entries.is_founder(shared, bob)
    assert User.objects.create_user("ada", "ada@example.org")


def test_every_foreign_key_to_a_user_has_an_export_and_an_erasure():
    relations = User._meta.get_fields(include_hidden=True)
    keys = {
        (each.related_model, each.field.name)
        for each in relations
        if each.auto_created and each.is_relation
    }
    assert keys == {(kind.model, kind.key) for kind in KINDS.values()}


@pytest.mark.sandbox
def test_the_export_has_a_withdrawn_entry_and_none_of_a_former_teams_later_work(ran):
    owner, version = ran.bot.owner, ran.active_version
    withdrawal.withdraw(ran, owner, NOW)
    team = make_entry(make_season("two"), "Team")
    join(team, owner)
    own = uploads.receive(team, owner, b"mine", NOW)
    teams.leave(team, owner, NOW)
    uploads.receive(team, team.bot.owner, b"theirs", NOW)
    export(owner, file := io.BytesIO(), NOW)
    assert set(zipfile.ZipFile(file).namelist()) == {
        "account.json",
        f"season/ada/{version}.zip",
        f"season/ada/run-{ran.runs.get().pk}.log",
        f"two/team/{own}.zip",
    }


@pytest.mark.sandbox
def test_deletion_leaves_no_name_in_notices_and_nothing_of_a_solo_entry(ran):
    owner, bob = ran.bot.owner, make_user("bob")
    ran.versions.update(note="My note", filename="mine.py", log="My log")
    shared = entries.enter(make_season("two"), owner, "Ada", NOW, attested=True)
    join(shared, bob)
    uploads.receive(shared, bob, b"zip", NOW, note="Our note")
    teams.decline(
        teams.invite(
            other := make_entry(make_season("three"), "Other"), other.bot.owner, owner.username, NOW
        ),
        NOW,
    )
    name = owner.username
    delete_account(owner, NOW)
    assert name not in str(list(Notice.objects.values_list("subject", "body")))
    assert bob.notices.filter(subject="A former user has left Ada").exists()
    assert list(ran.versions.values_list("note", "filename", "log")) == [("", "", "")]
    assert (ran.runs.get().log, shared.versions.get().note) == ("", "Our note")


@pytest.mark.sandbox
def test_the_run_of_a_withdrawn_entry_says_so(client, ran):
    withdrawal.withdraw(ran, ran.bot.owner, NOW)
    page = client.get(ran.runs.get().get_absolute_url()).text
    assert ("Its team withdrew" in page, "later version" in page) == (True, False)
