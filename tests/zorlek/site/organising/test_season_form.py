import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from seasons.models import Season
from seasons.presets import CALENDAR, PRESETS
from seasons.rules import Rules
from tests.support.discord import WEBHOOK
from tests.zorlek.site.organising.organising import change

ADD = "/admin/seasons/season/add/"
LATER = "2099-01-01T00:00"


def add(client, **fields):
    usual = {"name": "Spring", "slug": "spring", "prize_pool": 0, "adults_only": "on"}
    return client.post(ADD, usual | fields)


def saved(preset, days_ago):
    opens = timezone.now().replace(microsecond=0) - timedelta(days_ago)
    season = PRESETS[preset].season(opens, name="Spring", slug="spring")
    season.save()
    return season


@pytest.mark.parametrize("name", [name for name in PRESETS if not PRESETS[name].rolling])
def test_a_preset_and_a_name_make_a_season(admin_client, name):
    response = add(admin_client, preset=name, window_opens=LATER)
    season, preset = Season.objects.get(), PRESETS[name]
    expected = preset.season(season.window_opens)
    for field in ("format", "feed", "forward", "prize_split", *CALENDAR):
        assert getattr(season, field) == getattr(expected, field)
    assert season.rules == Rules.preset("realistic" if preset.forward else "rulebook", preset.rules)
    assert ("/arena/tape/add/" in response.url) == season.is_given_a_tape
    assert admin_client.get(response.url).status_code == 200


def test_the_same_form_sets_prizes_dates_and_settings(admin_client):
    prizes = {"prize_pool": "500", "prize_split": "50%; 37.5%, 12.5"}
    add(admin_client, preset="tournament", taker_fee="0.01", appeals_close=LATER, **prizes)
    season = Season.objects.get()
    assert season.takes_entries(timezone.now())
    assert (season.rules.taker_fee, season.prize_split) == (Decimal("0.01"), [5000, 3750, 1250])
    assert season.appeals_close.year == 2099


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        ({"preset": "arena", "prize_pool": "10"}, "Only a tournament"),
        ({"taker_fee": "2%"}, "taker_fee must be a number"),
        ({"prize_split": "60, 30"}, "add up to 90%"),
        ({"prize_split": "half"}, "Give a percentage"),
        ({"closes": "2001-01-01T00:00"}, "Closes must be after Live starts"),
        ({"window_opens": "soon"}, "valid date"),
        ({"window_opens": "9999-12-31T00:00"}, "too far"),
        ({"preset": ""}, "required"),
        ({"prize_pool": "-5"}, "cannot be negative"),
        ({"prize_pool": "5", "adults_only": ""}, "for adults only"),
        ({"closes": "9000-01-01T00:00", "window_opens": "0001-01-01T00:00"}, "tick the box"),
        ({"join_code": "a-b"}, "at least 4"),
        ({"mail_domains": "example.edu"}, "sends no mail"),
        ({"mail_domains": "the university"}, "is not a domain"),
        ({"discord_webhook": "https://example.org/api/webhooks/1/a"}, "not a webhook"),
        ({"discord_url": WEBHOOK}, "This link is public"),
    ],
)
def test_a_bad_season_gets_a_sentence(admin_client, settings, fields, sentence):
    settings.SENDS_MAIL = False
    assert sentence in add(admin_client, **{"preset": "tournament"} | fields).text
    assert not Season.objects.exists()


def test_terms_can_change_until_the_window_opens(admin_client):
    season = saved("tournament", days_ago=-1)
    assert change(admin_client, season, taker_fee="0.03", sponsor="Acme").status_code == 302
    assert (season.rules.taker_fee, season.sponsor) == (Decimal("0.03"), "Acme")


def test_terms_freeze_when_the_window_opens(admin_client):
    season = saved("tournament", days_ago=1)
    change(admin_client, season, name="Renamed", slug="other", taker_fee="0.03", prize_pool="9")
    assert (season.name, season.slug, season.prize_pool) == ("Renamed", "spring", 0)
    assert season.rules.taker_fee == Decimal("0.02")


def test_a_deadline_can_move_but_not_into_the_past_or_out_of_order(admin_client):
    season = saved("tournament", days_ago=2)
    moved, yesterday = season.window_closes + timedelta(1), season.window_opens + timedelta(1)
    assert "into the past" in change(admin_client, season, window_closes=yesterday).text
    refused = change(admin_client, season, window_closes=LATER, live_starts=moved)
    assert list(refused.context["adminform"].form.errors) == ["live_starts"]
    change(admin_client, season, window_closes=moved)
    assert season.window_closes == moved


def test_a_live_calendar_is_fixed_once_the_feed_starts(admin_client):
    season = saved("tournament", days_ago=15)
    closes = season.closes
    change(admin_client, season, closes=closes + timedelta(1), appeals_close=LATER)
    assert (season.closes, season.appeals_close.year) == (closes, 2099)


def test_the_admin_never_shows_the_seed(admin_client):
    season = saved("class", days_ago=1)
    page = admin_client.get(f"/admin/seasons/season/{season.pk}/change/").text
    assert season.seed_hash in page
    assert str(season.seed) not in page


def test_the_front_page_says_what_waits_and_its_links_work(admin_client):
    saved("class", days_ago=1)
    response = admin_client.get("/admin/")
    assert "Spring has no tape" in response.text
    links = re.findall(r'<li><a href="([^"]+)"', response.text)
    assert len(links) == 6
    assert {admin_client.get(link).status_code for link in links} == {200}


def test_a_past_opening_needs_a_confirmation(admin_client):
    last_year = {"preset": "class", "window_opens": "2020-09-01T09:00"}
    assert 'type="checkbox" name="confirm_past"' not in admin_client.get(ADD).text
    asked = add(admin_client, **last_year)
    assert "the season would be over already" in asked.text
    assert 'type="checkbox" name="confirm_past"' in asked.text
    assert not Season.objects.exists()
    add(admin_client, **last_year, confirm_past="on")
    assert Season.objects.get().window_opens.year == 2020


@pytest.mark.parametrize("preset", ["class", "tournament", "practice", "forward"])
@pytest.mark.parametrize("days", [-3, 3])
def test_later_dates_follow_one_that_moves_and_entrants_are_told(admin_client, preset, days):
    season, shift = saved(preset, days_ago=1), timedelta(days)
    before = [getattr(season, name) for name in CALENDAR]
    change(admin_client, season, window_closes=season.window_closes + shift)
    after = [getattr(season, name) for name in CALENDAR]
    assert after == [before[0], *(date + shift for date in before[1:])]
    assert f"Closes: {season.closes:%Y-%m-%d %H:%M}" in season.announcements.get().body


def test_saving_with_no_change_of_date_announces_nothing(admin_client):
    season = saved("class", days_ago=1)
    assert change(admin_client, season, name="Autumn").status_code == 302
    assert not season.announcements.exists()


def test_dates_left_blank_follow_the_one_that_is_given(admin_client):
    add(admin_client, preset="class", window_opens=LATER, window_closes="2099-03-01T00:00")
    assert f"{Season.objects.get().appeals_close:%F}" == "2099-03-09"


def test_a_setting_overrides_the_rules_preset(admin_client):
    add(admin_client, preset="hackathon", rule_preset="realistic", maker_fill="quote")
    expected = Rules.preset("realistic", {"maker_fill": "quote", "min_trading_days": 0})
    assert Season.objects.get().rules == expected


def test_domains_are_read_however_they_are_typed(admin_client, settings):
    settings.SENDS_MAIL = True
    add(admin_client, preset="class", mail_domains="@Example.edu; ada@cs.uni.ac.uk *.example.edu")
    assert Season.objects.get().mail_domains == ["example.edu", "cs.uni.ac.uk"]


def test_a_forward_season_that_is_too_short_for_a_rank_is_warned_of(admin_client):
    added = add(admin_client, preset="forward", window_opens=LATER, closes="2099-01-20T00:00")
    assert "needs 30 trading days, and the tape has 5" in admin_client.get(added.url).text
