"""A real Chromium on the real pages."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parent / "axe-core" / "axe.min.js"
# The headless shell opens a page in a third of the time that the whole browser takes.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
PATIENCE_MS = 45_000
LOOKS = [("light", 1280), ("dark", 360)]
# A link inside a sentence is exempt, as in WCAG's rule on target size.
SMALL_TARGETS = """
[...document.querySelectorAll("a, button, select, summary, input:not([type=hidden])")]
  .map((target) => (target.matches("input") && target.closest("label")) || target)
  .filter((target) => !(target.matches("a") && getComputedStyle(target).display === "inline"
                        && target.parentElement.innerText.trim() !== target.innerText.trim()))
  .filter((target) => {
    const { width, height } = target.getBoundingClientRect();
    return width && Math.min(width, height) < 43.5 && !target.closest(".u-legend");
  })
  .map((target) => target.outerHTML.slice(0, 120))
"""
# The docs' tables have no label, and may scroll.
SIDEWAYS_TABLES = """
[...document.querySelectorAll(".table-wrap[aria-label]")]
  .filter((table) => table.scrollWidth > table.clientWidth + 1)
  .map((table) => table.ariaLabel)
"""
BROKEN_WORDS = """
[...document.querySelectorAll("button, .button, nav a")]
  .filter(({ firstChild: text }) => {
    if (!/^\\w+$/.test(text?.data ?? "")) return false;
    const range = document.createRange();
    range.selectNodeContents(text);
    return range.getClientRects().length > 1;
  })
  .map((target) => target.textContent)
"""
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@pytest.fixture(scope="module")
def browser():
    """Per module: Playwright's event loop must be gone before other tests start their own."""
    chromium = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not chromium:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # That loop makes Django take the test for asynchronous code.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        launched = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield launched
        launched.close()


@pytest.fixture
def page(browser, live_server):
    with strict_page(browser, live_server.url) as page:
        yield page


@contextmanager
def strict_page(browser, base_url=None, **options):
    """A page that fails the test on any JavaScript or console error."""
    context = browser.new_context(base_url=base_url, **options)
    context.set_default_timeout(PATIENCE_MS)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    visited = set()

    def note(line):
        # Chromium logs a page's own 403 or 404, which is the test's to judge. So is a missing icon.
        url = line.location["url"]
        is_status = line.text.startswith("Failed to load resource") and url in visited
        if line.type == "error" and not is_status and not url.endswith("/favicon.ico"):
            faults.append(f"{line.text} ({url})")

    page.on("request", lambda sent: sent.is_navigation_request() and visited.add(sent.url))
    page.on("console", note)
    try:
        yield page
    finally:
        context.close()
    assert not faults


def sign_in(page, user):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": client.cookies[name].value, "path": "/"}
    page.context.add_cookies([cookie | {"domain": host} for host in ("localhost", "127.0.0.1")])


def accessibility_faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    # Preloading would fetch the style sheets again, which only its slowest rules need.
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    return [
        f"{fault['id']} at {node['target']}: {node['failureSummary']}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


def assert_accessible(page):
    faults = accessibility_faults(page)
    assert not faults, f"{page.url}: {faults}"


def layout_faults(page):
    """What is inaccessible, too wide or too small to tap, on a desktop and on a phone."""
    faults = []
    for theme, width in LOOKS:
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 800})
        faults += [f"{theme}: {fault}" for fault in accessibility_faults(page)]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"wider than {width} pixels")
    faults += [f"too small to tap: {target}" for target in page.evaluate(SMALL_TARGETS)]
    faults += [f"broken over two lines: {word}" for word in page.evaluate(BROKEN_WORDS)]
    faults += [f"scrolls sideways: {table}" for table in page.evaluate(SIDEWAYS_TABLES)]
    return [f"{page.url}, {fault}" for fault in faults]
