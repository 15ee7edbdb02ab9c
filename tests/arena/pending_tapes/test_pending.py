"""Choosing a season's tape in admin: the sample, and a fetch that runs as a job."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.urls import reverse
from django.utils import timezone
from django_q.models import OrmQ

from arena.feeds.polymarket.venue import Polymarket
from arena.models import PendingTape, Tape
from arena.pending_tapes import jobs
from arena.pending_tapes.changes import propose_tape
from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from arena.tape.memory import tape_of
from arena.tape_store.compaction import GRACE, sweep
from tests.support.polymarket_history import PRICES
from tests.support.rows import make_season
from zorlek.lib.leases import claim
from zorlek.site.jobs.dispatch import start_due_work

pytestmark = pytest.mark.django_db

ADD = "/admin/arena/tape/add/"


@pytest.fixture
def season():
    return make_season(feed="practice")


def choose(client, season, source, **fields):
    data = {"season": season.pk, "days": 2, "spread": 0.04} | fields
    return client.post(f"{ADD}?source={source}", data, follow=True).text


def review(client, action=None):
    address = reverse("admin:arena_tape_pending", args=[PendingTape.objects.get().pk])
    if action:
        return client.post(address, {"action": action}, follow=True).text
    return client.get(address).text


def test_the_sample_is_shown_with_its_credit_and_assumption_and_then_confirmed(
    admin_client, season
):
    page = choose(admin_client, season, "sample")
    for fact in ("18 markets", "CC BY 4.0", "payout times", "<polyline"):
        assert fact in page
    assert "has a tape waiting" in choose(admin_client, season, "fetch")
    assert "has its tape" in review(admin_client, "confirm")
    assert season.tapes.get().sha256 == tape_hash(open_tape("sample"))
    assert not PendingTape.objects.exists()


def test_a_season_that_caps_no_fill_is_offered_a_cap_for_a_tape_with_no_depth(admin_client):
    season = make_season(feed="practice", rules={"unknown_depth": 0})
    quotes = [{"ts": ts, "market_id": "rain", "bid": 0.4, "ask": 0.42} for ts in (0, 600)]
    propose_tape(season, tape_of(quotes), "Quotes alone")
    assert "Cap fills where depth is unknown" in review(admin_client)
    address = reverse("admin:arena_tape_pending", args=[PendingTape.objects.get().pk])
    admin_client.post(address, {"action": "confirm", "cap_depth": "on"})
    season.refresh_from_db()
    assert season.rules.unknown_depth == 500


def test_a_discarded_file_is_removed_unless_it_is_chosen_again(admin_client, season, settings):
    def stored_after_a_sweep():
        sweep(timezone.now() + GRACE)
        return len(list(Path(settings.MEDIA_ROOT).rglob("*.parquet")))

    choose(admin_client, season, "sample")
    review(admin_client, "discard")
    choose(admin_client, season, "sample")
    assert stored_after_a_sweep() == 1
    review(admin_client, "discard")
    assert stored_after_a_sweep() == 0


def test_a_bad_request_is_refused_in_the_form(admin_client, season):
    assert "Two cents is 0.02" in choose(admin_client, season, "fetch", spread=2)
    assert "not an address on polymarket" in choose(admin_client, season, "fetch", names="a.b/c")
    assert not PendingTape.objects.exists()


def test_a_failed_fetch_says_why_and_can_be_tried_again(admin_client, season, history_venue):
    assert "Waiting for a free worker" in choose(admin_client, season, "fetch", names="snow")
    assert "not ready" in review(admin_client, "confirm")
    jobs.fetch_next()
    assert "Polymarket has no market or event called snow." in review(admin_client)
    history_venue.add("snow")
    review(admin_client, "retry")
    jobs.fetch_next()
    assert "The spread of 0.04 is assumed" in review(admin_client)
    assert "The median spread is" in review(admin_client)
    review(admin_client, "confirm")
    assert (Tape.objects.get().spread, season.markets.get().market_id) == (0.04, "snow")


def test_a_lost_task_is_sent_again_and_a_job_that_keeps_dying_fails(
    on_postgres, admin_client, season, history_venue
):
    choose(admin_client, season, "fetch")
    OrmQ.objects.all().delete()
    for _ in range(2):
        start_due_work()
    assert [(row.key, row.func()) for row in OrmQ.objects.all()] == [
        ("long", "arena.pending_tapes.jobs.fetch_next")
    ]
    rows, now = PendingTape.objects.all(), timezone.now()
    held = claim(rows, rows.get().pk, now, jobs.LEASE, windows=8, windows_done=3)
    jobs.fetch_next()
    assert "3 of 8 parts fetched" in review(admin_client)
    held.write(lease_until=now - timedelta(seconds=1), starts=jobs.MAX_STARTS)
    jobs.fetch_next()
    assert "stopped 3 times" in review(admin_client)
    assert not history_venue.requests


def test_discarding_stops_a_fetch_under_way(admin_client, season, history_venue, monkeypatch):
    def fetch_history(*arguments):
        *rest, report = arguments

        def discard_then_report(step):
            if step.done == 1:
                review(admin_client, "discard")
            report(step)

        return real(*rest, discard_then_report)

    real = Polymarket.fetch_history
    monkeypatch.setattr(Polymarket, "fetch_history", fetch_history)
    choose(admin_client, season, "fetch", days=30, names="rain")
    jobs.fetch_next()
    assert len({query["start"] for query in history_venue.asked(PRICES)}) == 1
    assert not PendingTape.objects.exists()
