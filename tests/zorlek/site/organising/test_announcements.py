from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone
from icalendar import Calendar

from arena.tape_store.attachment import attach_tape
from seasons.icalendar import calendar_file
from seasons.models import Announcement, DiscordPost, Season
from submissions.notices import send_mail
from tests.ratings.appeals.cups import signed_in
from tests.support.discord import WEBHOOK
from tests.support.rows import OPENS, make_entry
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import HOUR, buyer, days, tool, work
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
    discord.status = 200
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


def test_a_calendars_sequence_rises_with_each_change_of_date(season, client):
    def sequence(**changes):
        Season.objects.filter(pk=season.pk).update(**changes)
        file = Calendar.from_ical(client.get("/seasons/hackathon/calendar.ics").content)
        [number] = {event["SEQUENCE"] for event in file.events}
        return number

    later, back = ({"appeals_close": season.appeals_close + n * HOUR} for n in (1, 0))
    changes = [{}, {}, later, back, {"cancelled_at": OPENS}]
    assert [sequence(**each) for each in changes] == [1, 1, 2, 3, 4]


def test_a_seasons_name_stays_one_value_of_its_calendar(season):
    season.name = "熊, a; b\r\nEND:VEVENT " * 4
    file = Calendar.from_ical(calendar_file(season, OPENS))
    assert len(file.events) == 4
    assert file.events[0]["SUMMARY"] == "熊, a; b  END:VEVENT " * 4 + ": entries open"


def test_a_deleted_webhook_is_tried_once(season, admin_client, discord):
    now, discord.status = timezone.now(), 404
    admin_client.post(ADD, {"season": season.pk, "title": "Lunch", "body": "At noon."})
    for minutes in (0, 3, 6):
        broadcast(now + timedelta(minutes=minutes))
    assert discord.requests == 1
    assert "Give it a new one" in DiscordPost.objects.earliest("pk").failure
    Season.objects.update(discord_webhook=WEBHOOK)
    discord.status = 200
    broadcast(now + timedelta(minutes=9))
    assert "Lunch" in contents(discord)[0]


@pytest.mark.parametrize(
    ("body", "posted"),
    [
        ("See https://example.org/a_b-c#d.", "See <https://example.org/a_b-c#d>."),
        ("(https://example.org/a_(b)) *x*", r"(<https://example.org/a_(b)>) \*x\*"),
        ("[here](https://example.org)", r"\[here\](<https://example.org>)"),
        ("x https://example.org/" + "a" * 2_000, "x …"),
    ],
    ids=["plain", "brackets", "masked", "cut"],
)
def test_a_link_in_an_announcement_stays_a_link(season, admin_client, body, posted):
    admin_client.post(ADD, {"season": season.pk, "title": "Read", "body": body})
    assert DiscordPost.objects.get().text.split("\n")[1] == posted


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
