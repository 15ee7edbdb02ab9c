"""The pages as a person meets them. The jobs run in this process, one step at a time."""

import re

import httpx
from django.contrib.auth.hashers import make_password
from playwright.sync_api import expect

from arena.runs import versions
from submissions.checks.zips import zip_files
from submissions.models import Token
from submissions.starters import EXAMPLES, STARTERS
from tests.support.browser import assert_accessible, sign_in, strict_page
from tests.support.rows import make_user
from zorlek.site.jobs import dispatch


def choose(page, name, data):
    page.get_by_label("Your bot").set_input_files({"name": name, "mimeType": "", "buffer": data})


def enter(page, name, data):
    page.get_by_role("link", name="Upload a file", exact=True).click()
    page.get_by_label("Bot name").fill("Rebound")
    choose(page, name, data)
    page.get_by_label("18 or over").check()
    page.get_by_label("own work").check()
    page.get_by_role("button", name="Upload").click()


def test_a_newcomer_watches_the_home_page_bot_reach_the_board(page, practice):
    page.goto("/")
    assert page.locator(".specimen code").inner_text() == EXAMPLES["rebound"]
    page.get_by_role("link", name="Enter the practice season").click()
    page.get_by_role("link", name="Create an account").click()
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Email").fill("ada@example.org")
    page.get_by_label("Password").fill("a long way round")
    page.keyboard.press("Enter")
    enter(page, "bot.py", EXAMPLES["rebound"].encode())

    tracker = page.locator(".tracker")
    expect(tracker).to_contain_text("Number 1 in the queue")
    page.evaluate("window.sameVisit = true")
    page.get_by_label("Team mate").fill("half typed")
    versions.try_next()
    expect(tracker).to_contain_text("Accepted")
    dispatch.run_or_replay()
    expect(tracker).to_contain_text(re.compile(r"Rank 1|Unranked: \d of 2"))
    assert page.evaluate("window.sameVisit")
    expect(page.get_by_label("Team mate")).to_have_value("half typed")
    expect(page.locator("#live")).not_to_have_attribute("hx-trigger", re.compile("."))
    assert_accessible(page)

    choose(page, "bad.zip", zip_files({"bot.py": "def (", "requirements.txt": "requests==2.0"}))
    page.get_by_role("button", name="Upload").click()
    expect(tracker).to_contain_text("in the queue")
    versions.try_next()
    for words in ("bot.py", "allow-list", "is still active"):
        expect(page.locator(".callout.bad")).to_contain_text(words)


def test_entering_works_on_a_phone_without_javascript(browser, live_server, practice):
    phone = {"viewport": {"width": 360, "height": 740}, "java_script_enabled": False}
    with strict_page(browser, live_server.url, **phone) as page:
        sign_in(page, make_user("ada"))
        page.goto("/seasons/practice/submit/")
        enter(page, "dip.zip", STARTERS["dip"].package())
        expect(page.locator(".tracker")).to_contain_text("in the queue")
        versions.try_next()
        page.get_by_role("link", name="Refresh").click()
        expect(page.locator(".tracker")).to_contain_text("Accepted")


def test_a_deadline_shows_utc_local_time_and_a_countdown(browser, live_server, opened):
    opened("tournament")
    with strict_page(browser, timezone_id="Asia/Kolkata", locale="en-US") as page:
        page.goto(f"{live_server.url}/seasons/tournament/")
        expect(page.locator(".deadline")).to_have_text(re.compile(r"UTC \(.*\+5:30\) in 12 d 23 h"))


def test_the_keyboard_reaches_the_content_and_the_theme_is_remembered(page):
    page.goto("/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.get_by_role("button", name="light and dark").press("Enter")
    page.goto("/seasons/")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_token_is_shown_once_works_and_is_revoked(page, live_server):
    sign_in(page, make_user("ada", password=make_password("a long password")))
    page.goto("/dashboard/tokens/")
    page.get_by_label("Name").fill("<script>laptop")
    page.get_by_role("button", name="Make a token").click()
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Confirm").click()
    secret = page.locator("#secret").inner_text()
    assert_accessible(page)
    assert secret not in str(list(Token.objects.values()))

    for _ in range(2):
        page.get_by_label("Name").fill("desktop")
        page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_text("You have a token of that name.")).to_be_visible()
    page.get_by_role("button", name="Revoke desktop").click()

    def me():
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.get(
            f"{live_server.url}/api/v1/me", headers=headers, trust_env=False, timeout=60
        )

    assert me().json()["username"] == "ada"
    page.goto("/dashboard/tokens/")
    assert secret not in page.content()
    page.get_by_role("button", name="Revoke <script>laptop").click()
    expect(page.get_by_text("You have no tokens")).to_be_visible()
    assert me().status_code == 401
