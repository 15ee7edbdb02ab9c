from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone
from hypothesis import given
from hypothesis import settings as hypothesis
from hypothesis import strategies as st

from arena.tape_store.attachment import attach_tape
from seasons.icalendar import calendar_file
from seasons.models import Announcement, DiscordPost, Season
from seasons.presets import PRESETS
from submissions.notices import send_mail
from tests.ratings.appeals.cups import signed_in
from tests.support.discord import WEBHOOK
from tests.support.rows import OPENS, make_entry
from tests.zorlek.site.organising.organising import HOUR, buyer, days, entered, tool, work
from zorlek.site.organising.broadcasts import broadcast

ADD = "/admin/seasons/announcement/add/"


@pytest.fixture
def season(db, opened, discord):
    return opened("hackathon", discord_webhook=WEBHOOK)


def contents(discord):
    return [message["content"] for message in discord.messages]


def test_it_reaches_the_page_dashboard_mail_and_discord_once(
    season, admin_client, client, discord, settings
):
    settings.SENDS_MAIL = True
    student = signed_in(make_entry(season, "Ada").bot.owner)
    body = "@everyone <@&42> <b>Pizza</b> [here](https://example.org)"
    admin_client.post(ADD, {"season": season.pk, "title": "Lunch", "body": body})
    for _ in range(2):
        broadcast()
        send_mail()
    assert "&lt;b&gt;Pizza" in client.get("/seasons/hackathon/").text
    assert "Hackathon: Lunch" in student.get("/dashboard/").text
    assert [body in message.body for message in mail.outbox] == [True]
    lunch, phase = contents(discord)
    assert "Submission window" in phase
    assert not any(live in lunch for live in ("@everyone", "<@&", "[here]("))
    assert all(message["allowed_mentions"] == {"parse": []} for message in discord.messages)


def test_a_slip_can_be_edited_or_deleted_but_the_record_cannot(season, admin_client):
    user = make_entry(season, "Ada").bot.owner
    admin_client.post(ADD, {"season": season.pk, "title": "Room 1", "body": "At noon."})
    address = f"/admin/seasons/announcement/{Announcement.objects.get().pk}"
    admin_client.post(f"{address}/change/", {"title": "Room 2", "body": "At noon."})
    assert user.notices.get().subject == "Hackathon: Room 2"
    admin_client.post(f"{address}/delete/", {"post": "yes"})
    assert not user.notices.exists()
    tool(admin_client, season, "cancel", reason="Snow.")
    address = f"/admin/seasons/announcement/{Announcement.objects.get().pk}"
    for verb in ("change", "delete"):
        assert admin_client.post(f"{address}/{verb}/", {"post": "yes"}).status_code == 403


def test_an_outage_of_discord_only_delays_a_long_post(season, admin_client, discord):
    now, discord.status = timezone.now(), 429
    admin_client.post(ADD, {"season": season.pk, "title": "Long", "body": "🍕_" * 2_000})
    broadcast(now)
    assert DiscordPost.objects.earliest("pk").failure == "Discord answered with status 429."
    discord.status = 204
    broadcast(now)
    assert not discord.messages
    broadcast(now + timedelta(minutes=3))
    assert ["Long" in text for text in contents(discord)] == [True, False]


@pytest.mark.sandbox
def test_discord_gets_phases_and_results_but_no_highlight_of_a_hidden_tape(season, discord):
    attach_tape(season, days(0.1))
    entered(season, "@here", buyer(100))
    for now in (season.window_closes, season.closes, season.closes + HOUR, season.appeals_close):
        work(season, now)
        broadcast(now)
    headings = [text.split("**")[1].removeprefix("Hackathon: ") for text in contents(discord)]
    assert headings == [
        *("Running", "Audit and appeals", "highlights of the day"),
        *("Ended", "the results are final"),
    ]
    assert "Rank 1: @\u200bhere" in contents(discord)[-1]


def test_the_calendar_file_has_each_deadline(season, client):
    response = client.get("/seasons/hackathon/calendar.ics")
    assert response["Content-Type"].startswith("text/calendar")
    dates = (season.window_opens, season.window_closes, season.closes, season.appeals_close)
    starts = [line for line in response.text.split("\r\n") if line.startswith("DTSTART")]
    assert starts == [f"DTSTART:{date:%Y%m%dT%H%M%SZ}" for date in dates]


@given(st.text(max_size=80))
@hypothesis(max_examples=25)
def test_a_seasons_name_stays_one_folded_value(name):
    text = calendar_file(PRESETS["class"].season(OPENS, name=name, slug="class"), OPENS)
    assert all(len(line.encode()) <= 75 for line in text.split("\r\n"))
    assert len(text.replace("\r\n ", "").splitlines()) == 5 + 4 * 8


def test_a_second_click_on_announce_says_nothing_twice(opened, admin_client):
    season = opened("class")
    builder = make_entry(season, "Ada").bot.owner
    words = {"season": season.pk, "title": "Pizza", "body": "In room 4."}
    for _ in range(2):
        assert admin_client.post("/admin/seasons/announcement/add/", words).status_code == 302
    assert (season.announcements.count(), builder.notices.count()) == (1, 1)


def test_a_copy_posts_nothing_to_the_originals_discord(opened, admin_client):
    season = opened("class", discord_webhook="https://discord.com/api/webhooks/1/token")
    copied = {"called": "Next", "slug": "next", "opens": season.appeals_close}
    assert "until you give it a webhook" in tool(admin_client, season, "copy", **copied)
    assert Season.objects.get(slug="next").discord_webhook == ""
