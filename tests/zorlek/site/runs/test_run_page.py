import html
import io
import json
import re
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from arena.models import Run, Tape
from arena.tape.block import Origin
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from arena.tape_store.hashes import update_coverage
from seasons.presets import PRESETS
from submissions.checks.zips import zip_files
from tests.support.rows import make_user
from tests.zorlek.site.played import BUSY, finished_run
from zorlek.site.demo.entrants import enter_bot, run_season
from zorlek.site.models import RunChart
from zorlek.site.prices import refresh_prices
from zorlek.site.runs.chart_cache import refresh_charts

pytestmark = pytest.mark.sandbox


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
def test_a_stopped_run_has_no_score_even_once_it_is_replaced(client):
    run = finished_run()
    for reason in ("", "lookahead"):
        Run.objects.update(status=Run.Status.REPLACED, counts=False, reason=reason)
        bundle = zipfile.ZipFile(io.BytesIO(client.get(f"/runs/{run.pk}/bundle.zip").getvalue()))
        claimed = json.loads(bundle.read("bundle.json")).get("score")
        shown = client.get(run.get_absolute_url()).context["score"]
        assert (claimed is None) == (shown is None) == bool(reason)


@pytest.mark.django_db
def test_a_hidden_tape_shows_in_no_chart_fill_or_log(client):
    run = finished_run("class")
    client.force_login(run.entry.bot.owner)
    shown = client.get(run.get_absolute_url()).text
    assert "Hidden until the close" in shown
    assert not any(secret in shown for secret in ("sim-", "data-chart", "private"))
    for name in ("fills.csv", "log.txt"):
        assert client.get(f"/runs/{run.pk}/{name}").status_code == 404


@pytest.mark.django_db
def test_a_ninety_day_run_s_page_is_small_and_is_drawn_once(client, django_assert_max_num_queries):
    run = finished_run("practice", 90)
    refresh_charts()
    refresh_prices()
    assert RunChart.objects.get().through_ts == run.reached_ts
    with django_assert_max_num_queries(6):
        page = client.get(run.get_absolute_url())
    assert "still being drawn" not in page.text
    assert len(page.content) < 350_000  # its scripts, styles and fonts are the rest of 500 KB


def test_the_bundle_is_linked_only_once_it_can_be_downloaded(client, db):
    run = finished_run()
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
