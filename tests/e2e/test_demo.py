import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import expect

from submissions.starters import STARTERS
from tests.support.command import zorlek
from tests.support.deployment import descendants, environment_for, is_running
from tests.support.postgres import free_port

PATIENCE_MS = 300_000


@contextmanager
def demo(browser, folder, stop, *arguments):
    # Not under `folder`, whose path is too long for supervisor's socket.
    address, scratch = f"127.0.0.1:{free_port()}", Path(tempfile.mkdtemp())
    # The demo must not touch the database of a deployment on the same machine.
    environment = environment_for(folder / "real", TMPDIR=str(scratch), DATABASE_URL="unusable://")
    command = [sys.executable, "-m", "zorlek", "demo", "--bind", address, *arguments]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            login = next(line for line in process.stdout if line.startswith("Maintainer login"))
            page = browser.new_context(base_url=f"http://{address}").new_page()
            page.set_default_timeout(PATIENCE_MS)
            yield SimpleNamespace(page=page, password=login.split()[-1])
            page.close()
        finally:
            started = descendants(process.pid)
            process.send_signal(stop)
    assert process.returncode == 0
    assert not any(map(is_running, started))
    assert not [*scratch.glob("zorlek-*"), *folder.glob("real")]
    shutil.rmtree(scratch)


def sign_up_and_upload(page, folder):
    (folder / "bot.zip").write_bytes(STARTERS["dip"].package())
    page.goto("/")
    page.get_by_role("link", name="Sign up").first.click()
    for field, text in (("username", "new"), ("email", "new@example.org"), ("password1", "x7" * 8)):
        page.locator(f"[name={field}]").fill(text)
    page.get_by_role("button", name="Sign up").click()
    page.goto("/seasons/practice/submit/")
    page.get_by_label("Bot name").fill("Newcomer")
    page.get_by_label("Your bot").set_input_files(folder / "bot.zip")
    page.get_by_label("I am 18 or over").check()
    page.get_by_label("own work").check()
    page.get_by_role("button", name="Upload").click()


def test_an_upload_is_ranked_on_the_default_demo(browser, tmp_path):
    with demo(browser, tmp_path, signal.SIGINT) as site:
        page = site.page
        sign_up_and_upload(page, tmp_path)
        expect(page.locator(".tracker")).to_contain_text(
            re.compile(r"Rank \d"), timeout=PATIENCE_MS
        )
        page.get_by_role("link", name="Open the run").click()
        expect(page.locator(".chart canvas")).to_have_count(4)
        expect(page.get_by_text("Gaps are outages").first).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the bundle").click()
        assert zorlek("verify", download.value.path()).returncode == 0

        page.goto("/seasons/practice/")
        expect(page.get_by_text("16 of its 35 days are outages")).to_contain_text("CC BY 4.0")
        page.goto("/seasons/practice/composite/")
        expect(page.get_by_text("Simulated data")).to_have_count(0)
        for name in ("Newcomer", "Dip", "Trend", "Maker", "Favourite"):
            expect(page.get_by_role("link", name=name, exact=True)).to_be_visible()

        page.goto("/seasons/arena/rating/")
        expect(page.get_by_text("Simulated data").first).to_be_visible()
        board = page.locator("tbody").first.inner_text()
        assert sum(name in board for name in ("Initiate", "Auxiliary", "Hoplite", "Centurion")) >= 3
        page.goto("/seasons/arena/provisional/")
        expect(page.get_by_text(re.compile(r"\d+ of 20")).first).to_be_visible()

        page.context.clear_cookies()
        page.goto("/admin/")
        page.locator("[name=login]").fill("maintainer")
        page.locator("[name=password]").fill(site.password)
        page.get_by_role("button", name="Sign in").click()
        page.goto("/admin/seasons/season/")
        expect(page.get_by_role("link", name="Desk Arena")).to_be_visible()


def test_on_eight_real_hours_the_same_upload_is_unranked(browser, recordings, tmp_path):
    tape = recordings / "tapes" / "bitcoin-8h.csv"
    with demo(browser, tmp_path, signal.SIGTERM, "--tape", tape) as site:
        page = site.page
        sign_up_and_upload(page, tmp_path)
        expect(page.locator(".tracker")).to_contain_text("Unranked", timeout=PATIENCE_MS)
        page.goto("/seasons/practice/unranked/")
        expect(page.get_by_role("link", name="Newcomer")).to_be_visible()
        expect(page.get_by_text("Simulated data")).to_have_count(0)
