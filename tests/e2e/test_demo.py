import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from arena.models import Tape
from seasons.rules import HOUR
from submissions.starters import STARTERS
from tests.support.browser import strict_page
from tests.support.command import zorlek
from tests.support.deployment import children, descendants, environment_for, is_running
from tests.support.postgres import free_port
from zorlek.site.demo.entrants import enter_bot, run_season

PATIENCE_MS = 300_000


@contextmanager
def demo(folder):
    # Not under `folder`, whose path is too long for supervisor's socket.
    address, scratch = f"127.0.0.1:{free_port()}", Path(tempfile.mkdtemp())
    # The demo must not touch the database of a deployment on the same machine.
    environment = environment_for(folder / "real", TMPDIR=str(scratch), DATABASE_URL="unusable://")
    command = [sys.executable, "-m", "zorlek", "demo", "--bind", address]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            yield SimpleNamespace(address=address, process=process)
        finally:
            started = descendants(process.pid)
            process.send_signal(signal.SIGINT)
            print(process.stdout.read())  # pytest shows it when the test fails
    assert not any(map(is_running, started))
    assert not [*scratch.glob("zorlek-*"), *folder.glob("real")]
    shutil.rmtree(scratch)


def line_starting(site, words):
    return next(line for line in site.process.stdout if line.startswith(words))


def sign_up_and_upload(page, folder):
    (folder / "bot.zip").write_bytes(STARTERS["dip"].package())
    page.goto("/")
    page.get_by_role("link", name="Sign up").first.click()
    for field, text in (("username", "new"), ("email", "new@example.org"), ("password1", "x7" * 8)):
        page.locator(f"[name={field}]").fill(text)
    page.get_by_role("button", name="Sign up").click()
    page.goto("/seasons/practice/submit/?upload")
    page.get_by_label("Bot name").fill("Newcomer")
    page.get_by_label("Your bot").set_input_files(folder / "bot.zip")
    page.get_by_label("I am 18 or over").check()
    page.get_by_label("own work").check()
    page.get_by_role("button", name="Upload").click()


def test_an_upload_is_ranked_on_the_default_demo(browser, tmp_path):
    with (
        demo(tmp_path) as site,
        strict_page(browser, f"http://{site.address}") as page,
    ):
        password = line_starting(site, "Maintainer login").split()[-1]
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
        page.locator("[name=password]").fill(password)
        page.get_by_role("button", name="Sign in").click()
        page.goto("/admin/seasons/season/")
        expect(page.get_by_role("link", name="Desk Arena")).to_be_visible()
        page.close()
    assert site.process.returncode == 0


@pytest.fixture
def stopped_while_seeding(transactional_db, settings, monkeypatch, tmp_path):
    """Runs the demo in this process and on this database, and stops it after its first season."""
    settings.DEMO = True
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(
        "zorlek.site.demo.arena.build", lambda _: signal.raise_signal(signal.SIGTERM)
    )
    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGTERM, signal.SIGHUP)}
    yield lambda *arguments: zorlek("demo", "--bind", f"127.0.0.1:{free_port()}", *arguments)
    for stop, handler in handlers.items():
        signal.signal(stop, handler)


def test_on_eight_real_hours_an_upload_is_unranked_and_a_stop_leaves_nothing(
    stopped_while_seeding, client, recordings, tmp_path
):
    before = children(os.getpid())
    stopped = stopped_while_seeding("--tape", recordings / "tapes" / "bitcoin-8h.csv")
    assert (stopped.returncode, [*tmp_path.glob("zorlek-*")]) == (130, [])
    assert set(children(os.getpid())) <= set(before)

    now, tape = timezone.now(), Tape.objects.get()
    assert tape.last_ts - tape.first_ts == pytest.approx(8 * HOUR, rel=0.1)
    entry = enter_bot(tape.season, "Newcomer", STARTERS["dip"].package(), now)
    run_season(tape.season, now)
    client.force_login(entry.bot.owner)
    assert "Unranked" in client.get(f"/dashboard/entries/{entry.pk}/").text
    board = client.get("/seasons/practice/unranked/").text
    assert ">Newcomer</a>" in board
    assert "Simulated data" not in board
