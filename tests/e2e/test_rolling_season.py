"""A live rolling season on real processes: made in the browser, and played through faults."""

import re
import time

import pytest
from django.utils import timezone
from django_q.models import Task
from playwright.sync_api import expect

from arena.feeds.polymarket.captures import read_capture
from arena.models import Run
from arena.runs.journals import journal_of
from arena.tape.hashes import tape_hash
from arena.tape_store.chunks import StoredTape
from ratings.appeals.models import Audit, Closing
from seasons.models import Season
from seasons.rules import DAY
from tests.arena.runs.support import ROLLER, assert_rows_match_journal
from tests.support.browser import assert_accessible, sign_in
from tests.support.chaos import PROGRAMS, QUICK, bring_forward
from tests.support.deployment import deployed
from tests.support.polymarket_gamma import window
from tests.support.rows import make_user
from tests.support.tapes import rows_of
from tests.support.threads import in_background
from tests.support.versions import entered
from zorlek.lib import store

LENGTH, SECONDS = 4, 48


@pytest.fixture
def venue(venue):
    """A series with a day of paid markets behind it."""
    venue.add_series("btc-up-or-down-15m", "15m", volume24hr=9)
    venue.add_series("nyc-daily-weather")
    now = int(time.time())
    for ends in range(now - DAY + 450, now, 900):
        fields = window(ends - 900, ends) | {"closed": True, "closedTime": ends + 60}
        venue.add(f"past-{ends}", series="btc-up-or-down-15m", **fields)
    return venue


def rolling(venue, first_ts):
    """Windows of a few seconds, of both protocol versions, whose prices never rest."""
    ends = {}
    for number, starts in enumerate(range(first_ts, first_ts + SECONDS, LENGTH)):
        fields = window(starts, starts + LENGTH) | {"version": f"v{1 + number % 2}"}
        venue.add(f"btc-{9 - number}", 0.4, 0.42, series="btc-up-or-down-15m", **fields)
        ends[f"btc-{9 - number}"] = starts + LENGTH

    def move(done):
        while not done.wait(0.25):
            for slug in list(ends):
                if (now := time.time()) > ends[slug]:
                    venue.resolve(slug, ends.pop(slug) // LENGTH % 2)
                else:
                    venue.quote(slug, (40 + int(now) % 9) / 100, 0.5)

    return in_background(move)


def test_the_form_searches_the_series_and_previews_them(page, venue):
    sign_in(page, make_user("organiser", is_staff=True, is_superuser=True))
    page.goto("/admin/seasons/season/add/")
    expect(page.locator(".field-series")).to_be_hidden()
    page.get_by_label(re.compile("Rolling forward:")).check()
    page.locator(".select2-search__field").press_sequentially("btc")
    page.get_by_role("option", name="Btc up or down").click()
    preview = page.locator("#series-preview")
    expect(preview).to_contain_text("3 markets open at once, and 3,360 in 35 days")
    expect(preview).to_contain_text("Better played live")
    page.get_by_label(re.compile("Rolling live tournament:")).check()
    expect(preview).to_contain_text("8,640 in 90 days")
    expect(preview).not_to_contain_text("Better played live")
    assert_accessible(page)
    page.get_by_label("Name:").press_sequentially("Quick")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()
    assert [each["slug"] for each in Season.objects.get().series] == ["btc-up-or-down-15m"]


@pytest.mark.sandbox
@pytest.mark.season
def test_a_live_season_rolls_through_faults_to_final_results(on_postgres, venue, client, tmp_path):
    client.force_login(make_user("organiser", is_staff=True, is_superuser=True))
    fields = {"name": "Quick", "slug": "quick", "prize_pool": 0, "min_trading_days": 0}
    chosen = {"preset": "rolling-arena", "series": "btc-up-or-down-15m", "min_peer_trades": 0}
    client.post("/admin/seasons/season/add/", fields | chosen)
    season = Season.objects.get()
    for name, interval in (("Ada", "1"), ("Bo", "2")):
        entered(season, name, ROLLER.replace("INTERVAL", interval))
    workers = {f"ZORLEK_{name}_WORKERS": "1" for name in ("SHORT", "LONG")}
    variables = QUICK | workers | venue.environment | {"ZORLEK_CHECKPOINT_EVERY_S": "0"}
    runs = Run.objects.order_by("pk")
    with deployed(tmp_path, "--only", PROGRAMS, DATABASE_URL=on_postgres, **variables) as machine:
        # On a busy machine, the workers can take longer to start than the season lasts.
        machine.wait_for(Task.objects.exists, "a first job")
        dates = {"window_closes": 0, "live_starts": 0, "closes": SECONDS, "appeals_close": 10**6}
        bring_forward(season, window_opens=-60, **dates)
        with rolling(venue, int(season.live_starts.timestamp())):
            machine.wait_for(lambda: runs.filter(checkpoints__isnull=False), "a checkpoint")
            venue.refusing = True
            venue.drop()
            now = int(time.time())
            late = window(now, int(season.closes.timestamp()), listed=now)
            venue.add("late", 0.3, 0.32, series="btc-up-or-down-15m", **late)
            machine.kill("host-1")
            time.sleep(max(0, now + LENGTH - time.time()))
            machine.kill("recorder")
            venue.refusing, outage_ended = False, int(time.time())
            machine.wait_for(lambda: Audit.objects.exclude(finished_at=None).count() == 2, "audits")
        Season.objects.update(appeals_close=timezone.now())
        machine.wait_for(lambda: Closing.objects.exclude(finalised_at=None), "final results")

    assert [audit.status for audit in Audit.objects.all()] == ["cleared"] * 2
    tape = season.tapes.get()
    rows = rows_of(stored := StoredTape(tape))
    assert next(row.ts for row in rows if row.market_id == "late") >= outage_ended
    assert sum(row.payout is not None for row in rows) >= 2
    for run in runs:
        assert (run.status, run.lost, run.attempt > 1) == ("finished", 0, True)
        assert b'"late"' in b"".join(journal_of(run))
        assert_rows_match_journal(run)
    frames = tmp_path / "frames.gz"
    frames.write_bytes(b"".join(store.get(part.file) for part in tape.frames.all()))
    assert tape_hash(read_capture(frames)[0]) == tape_hash(stored) == tape.sha256
