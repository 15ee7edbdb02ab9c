"""A maintainer fetches a season's tape from the stand-in venue, in a browser."""

import pytest

from arena.pending_tapes.jobs import fetch_next
from tests.support.browser import assert_accessible, sign_in
from tests.support.rows import make_season


@pytest.mark.usefixtures("history_venue")
def test_a_fetch_goes_from_waiting_to_a_chart(page, admin_user):
    season = make_season(feed="practice")
    sign_in(page, admin_user)
    page.goto(f"/admin/arena/tape/add/?season={season.pk}")
    page.get_by_role("link", name="Fetch from Polymarket").click()
    page.get_by_role("button", name="Fetch and preview").click()
    page.get_by_text("Waiting for a free worker").wait_for()
    fetch_next()
    page.locator(".chart canvas").wait_for()
    assert_accessible(page)
    page.get_by_role("button", name="Use this tape").click()
    page.get_by_text("chosen with hindsight").wait_for()
    page.get_by_text("has its tape").wait_for()
    assert season.markets.get().market_id == "rain"
