import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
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
from tests.support.polymarket_history import History
from tests.support.postgres import free_port
from tests.support.smtp import MailServer
from zorlek.cli.demo import FETCHED_SERIES
from zorlek.site.demo.entrants import enter_bot, run_season

PATIENCE_MS = 300_000


@contextmanager
def demo(folder, **variables):
    # Not under `folder`, whose path is too long for supervisor's socket.
    address, scratch = f"127.0.0.1:{free_port()}", Path(tempfile.mkdtemp())
    # The demo must not touch the database of a deployment on the same machine.
    environment = environment_for(
        folder / "real", TMPDIR=str(scratch), DATABASE_URL="unusable://", **variables
    )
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


def sign_up_and_upload(page, folder, mail):
    (folder / "bot.zip").write_bytes(STARTERS["dip"].package())
    page.goto("/")
    page.get_by_role("link", name="Sign up").first.click()
    for field, text in (("username", "new"), ("email", "new@example.org"), ("password1", "x7" * 8)):
        page.locator(f"[name={field}]").fill(text)
    page.get_by_role("button", name="Sign up").click()
    page.wait_for_url("**/confirm-email/")
    page.goto(re.search(r"/accounts/\S+", mail.to("new@example.org")[0].get_content())[0])
    page.get_by_role("button", name="Confirm").click()
    page.goto("/seasons/sample/submit/?upload")
    page.get_by_label("Bot name").fill("Newcomer")
    page.get_by_label("Your bot").set_input_files(folder / "bot.zip")
    page.get_by_label("I am 18 or over").check()
    page.get_by_label("own work").check()
    page.get_by_role("button", name="Upload").click()


def test_an_upload_is_ranked_on_the_default_demo(browser, tmp_path):
    with (
        MailServer() as mail,
        demo(tmp_path, ZORLEK_EMAIL_URL=f"smtp://{mail.host}:{mail.port}") as site,
        strict_page(browser, f"http://{site.address}") as page,
    ):
        password = line_starting(site, "Maintainer login").split()[-1]
        sign_up_and_upload(page, tmp_path, mail)
        expect(page.locator(".tracker")).to_contain_text(
            re.compile(r"Rank \d"), timeout=PATIENCE_MS
        )
        page.get_by_role("link", name="Open the run").click()
        expect(page.locator(".chart canvas")).to_have_count(4)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the bundle").click()
        assert zorlek("verify", download.value.path()).returncode == 0

        expect(page.get_by_text("CC BY 4.0")).to_be_visible()
        expect(page.get_by_text("Simulated data")).to_have_count(0)

        page.goto("/seasons/practice/composite/")
        expect(page.get_by_text("Simulated data").first).to_be_visible()
        for name in ("Forecaster", "Dip", "Favourite"):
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
        "zorlek.site.demo.practice.build_sample", lambda _: signal.raise_signal(signal.SIGTERM)
    )
    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGTERM, signal.SIGHUP)}
    yield partial(zorlek, "demo", "--bind", f"127.0.0.1:{free_port()}")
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


def test_the_practice_season_can_be_fetched(stopped_while_seeding, monkeypatch, tmp_path):
    monkeypatch.setattr("zorlek.cli.demo.FETCHED_DAYS", 0.5)
    with History() as venue:
        hour = venue.now // HOUR * HOUR
        for series in FETCHED_SERIES:
            venue.add_windows(series, hour - 12 * HOUR, hour, 3 * HOUR)
        variables = venue.environment | {"ZORLEK_CACHE_DIR": str(tmp_path / "cache")}
        assert stopped_while_seeding("--fetch", **variables).returncode == 130
    season = Tape.objects.get().season
    assert set(season.markets.values_list("series", flat=True)) == set(FETCHED_SERIES)
    assert not season.simulated
    assert "not both" in stopped_while_seeding("--fetch", "--tape", "sample").stderr
