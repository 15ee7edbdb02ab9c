"""A visitor follows a live season on the stand-in venue, and never reloads the page."""

import re
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.test.testcases import LiveServerThread
from django.utils import timezone
from playwright.sync_api import expect

from arena.feeds.jobs import prepare_feeds
from arena.feeds.service import record_feeds
from arena.models import Valuation
from arena.runs.host.service import Host
from arena.runs.schedule import schedule_runs
from arena.tape_store.attachment import attach_tape
from ratings import standings
from ratings.views import cache
from tests.arena.runs.support import drifting_tape, play, sly, trader
from tests.support.browser import layout_faults, strict_page
from tests.support.rows import make_entry, make_season
from tests.support.threads import in_background
from tests.support.versions import entered
from tests.support.waiting import wait_for
from zorlek.site import prices
from zorlek.site.markets import listing

BUYER = "return [Order.buy('rain', 300, outcome='{}')] if self.calls < 4 else []"


@pytest.fixture
def venue(venue):
    venue.add("rain", bid=0.40, ask=0.42, question="Will it rain in <b>Athens</b>?")
    venue.add("snow", bid=0.10, ask=0.12)
    return venue


@pytest.fixture
def page(browser, on_postgres):
    """The usual test server shares one SQLite connection, which the recorder and host cannot."""
    server = LiveServerThread("127.0.0.1", lambda handler: handler)
    server.start()
    server.is_ready.wait()
    try:
        with strict_page(browser, f"http://127.0.0.1:{server.port}") as page:
            yield page
    finally:
        server.terminate()


@pytest.fixture
def season(venue, on_postgres, settings, monkeypatch):
    """Just gone live, with a real recorder and a real host."""
    settings.FEED_SEAL_SECONDS = 1
    monkeypatch.setattr(prices, "REFRESH_EVERY", timedelta(0))
    monkeypatch.setattr(cache, "PAGE_SECONDS", 0)
    now = timezone.now().replace(microsecond=0)
    season = make_season(opens=now - timedelta(days=1), window_closes=now, live_starts=now)
    for name, outcome in (("Bull", "yes"), ("Bear", "no")):
        entered(season, name, sly(BUYER.format(outcome), after=0))
    prepare_feeds(now)
    schedule_runs(now)
    with in_background(record_feeds), in_background(Host().run):
        yield season


def test_a_season_is_followed_through_an_outage_and_a_resolution(page, season, venue, monkeypatch):
    def watch_for(words, present=True):
        """Let the page's own timer fire until it shows them."""

        def is_shown():
            standings.refresh(season, timezone.now())
            with page.expect_response(page.url):
                page.clock.fast_forward(16_000)
            page.wait_for_timeout(300)
            return (words in page.locator("main").inner_text()) == present

        wait_for(is_shown, words)

    page.clock.install()
    page.goto("/seasons/season/")
    page.evaluate("window.sameVisit = true")
    wait_for(lambda: season.trades.count() == 6, "the bots' fills")
    venue.quote("rain", 0.50, 0.52)
    watch_for("+0.1000")
    watch_for("The race")
    expect(page.get_by_role("row", name="rain in <b>Athens</b>")).to_contain_text("Trading")
    expect(page.locator("#live .u-legend")).to_contain_text(re.compile("Bull.*Bear|Bear.*Bull"))
    assert not layout_faults(page)

    with monkeypatch.context() as patch:
        patch.setattr(listing, "FEED_STALE_AFTER", timedelta(seconds=2))
        venue.mute = True
        venue.drop()
        watch_for("The price feed has stopped")
        expect(page.get_by_role("row", name="Athens")).to_contain_text("No quotes")
        said = [page.locator("p, .callout", has_text=words) for words in ("stopped", "Prices from")]
        assert len({each.locator("time").get_attribute("datetime") for each in said}) == 1
        assert not layout_faults(page)
    venue.mute = False
    venue.drop()
    watch_for("No quotes", present=False)

    venue.resolve("rain", 1)
    watch_for("Resolved YES")
    expect(page.locator("#live .uplot canvas")).to_be_visible()
    assert page.evaluate("window.sameVisit")

    page.get_by_role("link", name="Athens").click()
    expect(page.locator(".stats")).to_contain_text(re.compile(r"YES paid\s*1.0000"))
    expect(page.locator("main")).not_to_contain_text("Bull")
    assert not layout_faults(page)
    page.get_by_role("link", name="PnL", exact=True).click()
    expect(page.locator(".board tbody tr")).to_have_count(2)


def test_a_run_page_keeps_its_charts_while_it_refreshes(page):
    season = make_season(feed="practice")
    attach_tape(season, drifting_tape())
    entry = entered(season, "Ada", trader())
    schedule_runs(season.window_opens)
    run = play(entry.runs.get(), season.tapes.get().first_ts + 100)
    page.goto(run.get_absolute_url())
    expect(page.locator(".page-head .badge").first).to_have_text("Running")
    play(run)
    expect(page.locator(".page-head .badge").first).to_have_text("Finished")
    expect(page.locator(".uplot canvas")).to_have_count(4)


def test_a_season_left_open_keeps_up_from_the_shakedown_to_the_lock(page, time_machine):
    def move_to(moment):
        """Both clocks, and then the page's own timer fires."""
        time_machine.move_to(moment)
        page.clock.set_system_time(moment)
        with page.expect_response(page.url):
            page.clock.fast_forward(61_000)
        expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)

    def stand(seconds, **equities):
        for name, equity in equities.items():
            ts, value = int(live.timestamp()) + seconds, equity * 1_000_000
            Valuation.objects.create(entry=bots[name], ts=ts, value=value)
        standings.refresh(season, live + timedelta(seconds=seconds))
        move_to(live + timedelta(seconds=seconds))

    def colours():
        return {name: line(name).locator(".u-marker").get_attribute("style") for name in bots}

    def line(name):
        return page.locator(".u-series", has_text=name)

    def time_at_the_right():
        plot.hover(position={"x": plot.bounding_box()["width"] - 2, "y": 50})
        return page.locator(".u-value").first.inner_text()

    caches["local"].clear()
    season, plot = make_season(), page.locator("#live .u-over")
    live, bots = season.live_starts, {name: make_entry(season, name) for name in ("Hare", "Snail")}
    phase, step = page.locator(".season-state .badge").first, page.locator("[aria-current=step]")
    time_machine.move_to(live - timedelta(minutes=5))
    page.clock.install(time=live - timedelta(minutes=5))
    page.goto("/seasons/season/")
    page.evaluate("window.sameVisit = true")
    expect(phase).to_have_text("Shakedown")

    stand(0, Hare=10_000, Snail=10_000)
    expect(phase).to_have_text("Live")
    expect(step).to_contain_text("Every second counts")
    stand(600, Hare=10_200, Snail=10_100)
    expect(page.locator(".u-legend")).to_contain_text(re.compile("Hare.*Snail"))
    before = colours()
    line("Hare").locator("th").click()
    page.get_by_role("link", name="Add to your calendar").focus()
    stand(1200, Hare=10_200, Snail=10_300)
    expect(page.locator(".u-legend")).to_contain_text(re.compile("Snail.*Hare"))
    assert colours() == before
    expect(page.locator(".u-series.u-off")).to_have_text(re.compile("Hare"))
    expect(page.get_by_role("link", name="Add to your calendar")).to_be_focused()

    latest, half = time_at_the_right(), plot.bounding_box()["width"] / 2
    plot.drag_to(plot, source_position={"x": 20, "y": 50}, target_position={"x": half, "y": 50})
    zoomed = time_at_the_right()
    stand(1800, Hare=10_400, Snail=10_300)
    expect(page.locator(".u-legend")).to_contain_text(re.compile("Hare.*Snail"))
    assert time_at_the_right() == zoomed < latest
    plot.dblclick()
    stand(2400, Hare=10_400, Snail=10_300)
    assert time_at_the_right() > latest

    move_to(season.closes)
    expect(phase).to_have_text("Audit and appeals")
    expect(page.locator("main")).to_contain_text("The standings may still change")
    standings.lock(season, season.closes + timedelta(minutes=2))
    move_to(season.closes + timedelta(minutes=2))
    expect(page.locator("main")).to_contain_text("Locked")
    expect(page.locator("main")).not_to_contain_text("may still change")
    move_to(season.appeals_close)
    expect(phase).to_have_text("Ended")
    expect(page.locator("[hx-trigger]")).to_have_count(0)
    assert page.evaluate("window.sameVisit")
