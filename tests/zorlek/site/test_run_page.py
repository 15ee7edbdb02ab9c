import html
import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from arena.models import Run, Tape
from arena.tape.block import Origin
from arena.tape.memory import tape_of
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from arena.tape_store.hashes import update_coverage
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from tests.support.browser import assert_accessible, sign_in
from tests.support.rows import make_user
from zorlek.site.demo.entrants import enter_bot, run_season
from zorlek.site.models import RunChart
from zorlek.site.runs.chart_cache import refresh_charts

BUSY = """
from zorlek.sdk import Order

class Busy:
    tick_interval = 1800

    def on_tick(self, state):
        print("<script>alert('private')</script>")
        outcome = state.rng.choice(["yes", "no"])
        return [Order.buy(name, 5, outcome=outcome) for name in state.ticks]
"""


def finished_run(preset="practice", days=3):
    opens = timezone.now() - timedelta(days=14, hours=1)
    season = PRESETS[preset].season(opens, slug="s", name="S")
    season.save()
    attach_tape(season, simulate(days, 2, pace=300))
    enter_bot(season, "<b>Busy</b>", zip_files({"bot.py": BUSY}), opens)
    run_season(season, timezone.now())
    return Run.objects.get()


def test_a_visitor_zooms_in_and_picks_a_day_and_a_market(page):
    run = finished_run()
    page.goto(run.get_absolute_url())
    expect(page.locator("h1")).to_have_text("<b>Busy</b>")
    expect(page.locator(".chart canvas")).to_have_count(4)
    assert_accessible(page)

    def time_at_the_left():
        page.locator(".u-over").first.hover(position={"x": 2, "y": 50})
        return page.locator(".u-value").first.inner_text()

    assert time_at_the_left().startswith("2026-01-01 00")
    plot = page.locator(".u-over").first
    plot.drag_to(plot, source_position={"x": 500, "y": 50}, target_position={"x": 700, "y": 50})
    assert time_at_the_left().startswith("2026-01-02")

    first_fill = page.locator("#fill-pages tbody tr").first.inner_text()
    page.locator("#fill-pages").get_by_role("link", name="Next").click()
    expect(page.locator("#fill-pages tbody tr").first).not_to_have_text(first_fill)

    page.get_by_label("Show").select_option("2026-01-03")
    page.get_by_role("button", name="Go").click()
    other = page.get_by_role("region", name="PnL and fees by market").get_by_role("link").last
    question = other.inner_text()
    other.click()
    expect(page.locator("#market h3")).to_have_text(question)
    assert time_at_the_left().startswith("2026-01-03 00")

    expect(page.locator(".log")).to_have_count(0)
    sign_in(page, run.entry.bot.owner)
    page.reload()
    expect(page.locator(".log")).to_contain_text("<script>alert('private')</script>")


@pytest.mark.django_db
def test_fills_are_public_and_the_log_is_the_team_s(client):
    run = finished_run()
    lines = client.get(f"/runs/{run.pk}/fills.csv").getvalue().splitlines()
    assert len(lines) == run.fills + 1 > 100
    client.force_login(make_user("rival"))
    assert client.get(f"/runs/{run.pk}/log.txt").status_code == 403
    client.force_login(run.entry.bot.owner)
    assert client.get(f"/runs/{run.pk}/log.txt").text == run.log


@pytest.mark.django_db
def test_a_hidden_tape_shows_in_no_chart_fill_or_log(client):
    run = finished_run("class")
    client.force_login(run.entry.bot.owner)
    shown = client.get(run.get_absolute_url()).text
    assert "The tape is hidden" in shown
    assert not any(secret in shown for secret in ("sim-", "data-chart", "private"))
    for name in ("fills.csv", "log.txt"):
        assert client.get(f"/runs/{run.pk}/{name}").status_code == 404


@pytest.mark.django_db
def test_a_ninety_day_run_s_page_is_small_and_is_drawn_once(client, django_assert_max_num_queries):
    run = finished_run(days=90)
    refresh_charts()
    assert RunChart.objects.get().through_ts == run.reached_ts
    with django_assert_max_num_queries(6):
        page = client.get(run.get_absolute_url())
    assert "still being drawn" not in page.text
    assert len(page.content) < 350_000  # its scripts, styles and fonts are the rest of 500 KB


def test_the_bundle_is_linked_only_once_it_can_be_downloaded(client, db):
    run = finished_run(days=1)
    bundle = f"/runs/{run.pk}/bundle.zip"
    for status, ready in (("finished", True), ("running", False)):
        Run.objects.update(status=status)
        page = client.get(run.get_absolute_url()).text
        assert (bundle in page) == (client.get(bundle).status_code == 200) == ready
    assert "opens when the run has ended" in page


def test_outages_are_gaps_and_an_assumed_spread_is_labelled(db, client):
    start, opens = 1_767_225_600, timezone.now() - timedelta(hours=1)
    bids = {0: 0.4, 3_600: None, 7_200: 0.41, 9_000: 0.4}
    rows = [{"ts": start + ts, "market_id": "rain", "bid": bid} for ts, bid in bids.items()]
    season = PRESETS["practice"].season(opens, slug="s", name="S")
    season.save()
    attach_tape(season, replace(tape_of(rows), origin=Origin(False, "Mine.", ("spread",), 0.02)))
    enter_bot(season, "Busy", zip_files({"bot.py": BUSY}), opens)
    run_season(season, timezone.now())
    run = Run.objects.get()
    Tape.objects.update(coverage=None)  # as a live tape's is at first
    update_coverage()

    page = client.get(f"/runs/{run.pk}/").text
    equity = json.loads(html.unescape(re.search(r'data-chart="(.*?)"', page)[1]))
    points = zip(equity["x"], equity["series"][0]["values"], strict=True)
    missing = [ts - start for ts, value in points if value is None]
    assert missing == list(range(3_604, 7_200, 5))
    for path in (f"/runs/{run.pk}/", "/seasons/s/", "/seasons/s/methodology/"):
        assert "The spread of 0.02 is assumed" in client.get(path).text
    assert "Assumed spread of 0.02" in client.get("/seasons/s/composite/").text
