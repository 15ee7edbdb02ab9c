"""The editor in a browser. The jobs run in this process, one step at a time."""

import re

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.support.browser import layout_faults, sign_in
from tests.support.rows import make_user
from zorlek.site.entries.editor import tries
from zorlek.site.jobs import dispatch
from zorlek.site.models import Draft

SUBMIT = "/seasons/practice/submit/"


def add(page, text):
    page.get_by_role("textbox", name="bot.py").focus()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(text)


def press_try(page):
    page.keyboard.press("Control+Enter")
    expect(page.locator("#try-status")).to_have_text("Starting…")
    tries.run_next()
    expect(page.locator("#try-status")).to_contain_text("Done")


def test_a_changed_starter_is_tried_submitted_and_compared(page, practice):
    sign_in(page, make_user("ada"))
    page.goto(SUBMIT)
    add(page, "print('hello'); 1 / 0")
    press_try(page)
    expect(page.locator(".CodeMirror .line-note")).to_contain_text("division by zero")
    expect(page.get_by_role("region", name="Prints")).to_contain_text("hello")
    assert not layout_faults(page)

    page.get_by_role("link", name="Go to line").click()
    page.keyboard.press("Control+/")
    press_try(page)
    expect(page.locator("#result canvas")).to_be_visible()
    expect(page.locator(".line-note")).to_have_count(0)
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="The SDK")).to_be_focused()

    page.get_by_label("Bot name").fill("Mine")
    page.get_by_label("18 or over").check()
    page.get_by_label("own work").check()
    page.get_by_role("button", name="Submit").click()
    expect(page.locator(".tracker")).to_contain_text("in the queue")
    dispatch.try_upload()
    dispatch.run_or_replay()
    expect(page.locator(".tracker")).to_contain_text(re.compile(r"Rank 1|Unranked"))

    page.get_by_role("link", name="Open the editor").click()
    add(page, "\nsecond = True")
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="Compare versions").click()
    expect(page.locator(".diff .added")).to_contain_text("second = True")
    assert not layout_faults(page)


def test_a_draft_survives_a_lapsed_sign_in_and_another_tab(browser, live_server, practice):
    # Not a strict page: Chromium logs the 401 and the 409 as errors.
    with browser.new_context(base_url=live_server.url) as context:
        page, ada = context.new_page(), make_user("ada")
        sign_in(page, ada)
        page.goto(SUBMIT)
        Session.objects.all().delete()
        add(page, "# while signed out")
        expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
        sign_in(page, ada)
        page.reload()
        expect(page.locator("#saved")).to_have_text("Saved")
        assert Draft.objects.get().source.endswith("# while signed out")
        assert page.evaluate("localStorage.length") == 0

        Draft.objects.update(source="elsewhere", revision=7)
        add(page, ", and here")
        page.get_by_role("button", name="Keep this one").click()
        expect(page.locator("#saved")).to_have_text("Saved")
        assert Draft.objects.get().source.endswith(", and here")

        Draft.objects.update(source="elsewhere", revision=9)
        add(page, "!")
        page.get_by_role("button", name="Load the other").click()
        expect(page.locator(".CodeMirror-line")).to_have_text(["elsewhere"])
