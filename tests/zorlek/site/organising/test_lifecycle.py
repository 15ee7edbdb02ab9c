"""Copying, cancelling and deleting a season, and renaming a bot."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from arena.pending_tapes.changes import propose_tape
from arena.runs import controls
from arena.runs.schedule import schedule_runs
from arena.tape_store.attachment import attach_tape
from ratings.appeals import decisions
from ratings.appeals.models import Closing
from ratings.models import Award
from seasons.models import Season
from submissions.entries import enter
from tests.arena.runs.support import drifting_tape, negotiator
from tests.ratings.appeals.cups import Cup, signed_in
from tests.support.command import verify
from tests.support.rows import make_user
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import buyer, days, ranks, said, tool, work
from zorlek.lib.errors import Refused

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]


def delete(client, season):
    return said(client.post(f"/admin/seasons/season/{season.pk}/delete/", {"post": 1}, follow=True))


def test_a_copy_keeps_the_terms_and_has_secrets_of_its_own(opened, admin_client):
    season = opened("class", 40, join_code="autumn", prize_pool=5, settings={"max_team_size": 4})
    tool(admin_client, season, "baselines", starters=["dip"])
    fields = {"called": "Spring", "slug": "spring", "opens": "2099-01-01T00:00"}
    assert "Another season" in tool(admin_client, season, "copy", **fields | {"slug": "class"})
    assert "future" in tool(admin_client, season, "copy", **fields | {"opens": "2020-01-01T00:00"})
    tool(admin_client, season, "copy", **fields)
    copy = Season.objects.get(slug="spring")
    assert (copy.rules.max_team_size, copy.prize_pool) == (4, 5)
    assert copy.appeals_close - copy.window_opens == timedelta(22)
    assert copy.seed != season.seed
    assert copy.join_code not in ("", "autumn")
    assert copy.entries.get().is_baseline


def test_a_season_with_no_entries_is_deleted_even_when_final(on_postgres, opened):
    season = opened("class", 365, prize_pool=5_000)
    attach_tape(season, days(0))
    propose_tape(season, days(0), "Another")
    work(season)
    assert Closing.objects.get().finalised_at
    delete(signed_in(make_user("keeper", is_staff=True, is_superuser=True)), season)
    assert not Season.objects.exists()


def test_baselines_do_not_stop_a_deletion(practice, admin_client):
    tool(admin_client, practice, "baselines", starters=["favourite"])
    work(practice)
    assert list(ranks(practice)) == ["Favourite (baseline)"]
    delete(admin_client, practice)
    assert not Season.objects.exists()


def test_a_season_with_entries_is_cancelled_instead_and_can_be_restored(
    opened, admin_client, client
):
    season = opened("hackathon", prize_pool=5_000)
    attach_tape(season, days(0.1))
    entered(season, "Ada", buyer(100))
    assert "Cancel or unlist it instead" in delete(admin_client, season)
    tool(admin_client, season, "cancel", reason="The sponsor left.")
    assert "The sponsor left." in client.get("/seasons/hackathon/").text
    for address in ("/", "/seasons/", "/seasons/hackathon/", "/seasons/hackathon/prizes/"):
        assert "5,000" not in client.get(address).text, address
    with pytest.raises(Refused, match="is cancelled"):
        enter(season, make_user("bo"), "Bo", timezone.now(), attested=True)
    work(season, season.appeals_close)
    assert ranks(season) == {}
    assert season.hides_tape(season.appeals_close)

    for action, has_awards in (("restore", True), ("cancel", False), ("restore", True)):
        tool(admin_client, season, action, reason="The sponsor is undecided.")
        work(season, season.appeals_close)
        assert Award.objects.filter(revoked_at=None).exists() == has_awards


def test_an_offensive_name_leaves_every_page_and_is_barred(client, opened, tmp_path):
    bots = {"Rude Word": negotiator(0.06), "Soft": negotiator(-0.02)}
    bots = {name: source.replace("{state.bot_id}", "hello") for name, source in bots.items()}
    cup = Cup(bots, tape=drifting_tape(120), format="arena", prize_pool=0).lock()
    entry, keeper = cup["Rude Word"], signed_in(cup.maintainer)
    User.objects.filter(pk=entry.bot.owner_id).update(username="ada")
    appeal = cup.decide(cup.appeal("Rude Word", "Soft"), True, True, True)
    decisions.reinstate(entry, "It was first.", cup.maintainer, cup.now)
    rename = {"action": "rename", "rename-to": "Bot 7", "rename-reason": "It offends."}
    keeper.post(f"/admin/submissions/bot/{entry.bot_id}/change/", rename)

    pages = (
        "",
        "composite/",
        "rating/",
        "matches/",
        "matches.csv",
        "boards/pnl.csv",
        "hashes.json",
    )
    pages += ("revisions/", "appeals/", "composite/?revision=1", "announcements/")
    replies = ("entries", "revisions", "revisions/2", "decisions", "matches", "audits", "chat")
    for address in (
        *(f"/seasons/cup/{page}" for page in pages),
        *(f"/api/v1/seasons/cup/{reply}" for reply in replies),
        *(row.get_absolute_url() for row in (appeal, appeal.replay, entry.runs.get())),
        "/bots/bot-7/",
    ):
        response = client.get(address)
        assert response.status_code == 200, address
        assert b"rude" not in response.getvalue().lower(), address
    assert "Bot 7: renamed" in client.get("/seasons/cup/appeals/").text
    for user in (entry.bot.owner, cup.builder("Soft"), *cup.panel):
        user.refresh_from_db()
        for address in ("/dashboard/", "/dashboard/notices/"):
            assert "rude" not in signed_in(user).get(address).text.lower(), (user, address)
    assert client.get("/bots/rude-word/").status_code == 404
    for name in ("rude word", "Rude-Word!"):
        with pytest.raises(Refused, match="not allowed"):
            enter(
                opened("class", slug=name[:5].strip()),
                make_user("bo"),
                name,
                cup.now,
                attested=True,
            )
    assert cup.replay().holds() == []
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(client.get(f"/runs/{entry.runs.get().pk}/bundle.zip").getvalue())
    assert verify(bundle)["verified"]


def test_undoing_a_cancellation_leaves_a_run_that_was_paused_by_hand(opened, admin_client):
    season = opened("class", 14.5)
    attach_tape(season, days(0.1))
    held, free = (entered(season, name, buyer(1)) for name in ("Held", "Free"))
    schedule_runs(timezone.now())
    controls.pause(held.runs.all())
    for action in ("cancel", "restore"):
        tool(admin_client, season, action, reason="A slip.")
    assert (held.runs.get().status, free.runs.get().status) == ("paused", "queued")
