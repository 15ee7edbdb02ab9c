"""The public pages as a visitor meets them."""

from playwright.sync_api import expect

from tests.ratings.venues import rated_arena
from tests.support.browser import assert_accessible, sign_in
from tests.zorlek.site.operations.live import Live
from tests.zorlek.site.played import finished_run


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


def test_a_visitor_on_a_phone_goes_from_a_board_to_a_match(page):
    rated_arena()
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/seasons/arena/rating/")
    steps = [
        page.get_by_role("link", name="Ann", exact=True),
        page.get_by_role("region", name="Matches").get_by_role("link").first,
    ]
    for link in steps:
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        link.click()
    assert page.get_by_role("heading", level=1).inner_text() == "New drew with Ann"


def test_the_status_page_is_accessible(page):
    Live()
    page.goto("/status/")
    assert page.get_by_role("heading", name="Runs under way").is_visible()
    assert_accessible(page)


def test_the_reference_describes_each_operation_without_outside_help(page):
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Upload Version").click()
    upload = page.locator(".opblock.is-open")
    expect(upload.get_by_text("Upload a zip for your entry")).to_be_visible()
    expect(upload.get_by_role("row", name="package")).to_be_visible()

    page.goto("/api/v1/")
    page.get_by_role("button", name="List Seasons").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"count": 0')
