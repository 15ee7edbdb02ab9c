"""The class, hackathon and forward recipes of the docs in a browser, to final results.

The timetable's jobs run in this process, on a clock that the tests move.
"""

import csv
import pkgutil
import re
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.contrib.auth.models import User
from django.utils import timezone
from playwright.sync_api import expect

from arena.runs import queue
from arena.tape import parquet
from ratings.appeals.jobs import run_audit
from ratings.appeals.models import Audit
from seasons.models import Season
from seasons.rules import ONE
from tests.ratings.appeals.polygon import Polygon, serving
from tests.support.browser import assert_accessible, sign_in
from tests.support.discord import WEBHOOK
from tests.support.polymarket_history import History
from tests.support.rows import make_user
from tests.support.venues import use_venue
from tests.zorlek.site.organising.organising import HOUR, buyer, days
from zorlek.site.jobs import dispatch
from zorlek.site.jobs.timetable import TIMETABLE

JOBS = ("prepare feeds", "grow forward tapes", "start due work", "refresh standings")
WALLET = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"


def run_jobs():
    def run(*names):
        for job in TIMETABLE:
            if job.name in names:
                pkgutil.resolve_name(job.function)()

    while queue.versions(timezone.now()).exists():
        dispatch.try_upload()
    run(*JOBS)
    while queue.recorded_runs(timezone.now()).exists():
        dispatch.run_or_replay()
    run("close seasons")
    for audit in Audit.objects.filter(finished_at=None):
        run_audit(audit.pk)
    run("broadcast")


@pytest.fixture
def clock(page):
    """The jobs share the server's database connection, so no page may poll while they run."""
    page.add_init_script("addEventListener('htmx:confirm', event => event.preventDefault())")
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def at(clock, moment):
    clock.move_to(moment + timedelta(seconds=1))
    run_jobs()


def become(page, name):
    is_staff = name == "organiser"
    page.context.clear_cookies()
    sign_in(page, make_user(name, is_staff=is_staff, is_superuser=is_staff))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, title):
    page.locator("summary", has_text=title).click()


def start_season(page, preset, name):
    become(page, "organiser")
    page.goto("/admin/")
    page.get_by_role("link", name="New season").click()
    page.get_by_label(re.compile(f"^\\s*{preset}:")).check()
    page.get_by_label("Name:").press_sequentially(name)


def open_season(page, link):
    become(page, "organiser")
    page.goto("/admin/seasons/season/")
    page.get_by_role("link", name=Season.objects.get().name, exact=True).click()
    page.locator(".object-tools").get_by_role("link", name=link).click()


def upload_tape(page, tape, folder):
    with (path := folder / "tape.parquet").open("wb") as file:
        parquet.write(file, tape.blocks(), tape.markets, tape.origin)
    page.get_by_label("File").set_input_files(path)
    press(page, "Upload and preview")


def submit(page, source, name=None):
    file = {"name": "bot.py", "mimeType": "", "buffer": source.encode()}
    if name:  # later versions go in from the entry's page, which has no editor
        page.get_by_role("link", name="Upload a file").click()
    page.get_by_label("Your bot").set_input_files(file)
    if name:
        page.get_by_label("Bot name").fill(name)
        for box in page.get_by_role("checkbox").all():
            box.check()
    press(page, "Upload")
    expect(page.locator(".tracker")).to_contain_text("queue")
    run_jobs()
    page.reload()


def row_of(page, name):
    return page.get_by_role("row").filter(has_text=name)


def assert_final(page, season):
    page.goto(f"/seasons/{season.slug}/appeals/")
    expect(page.get_by_text("The results are final")).to_be_visible()


def test_a_class_with_a_join_code_a_feedback_tape_and_a_gradebook(page, clock, tmp_path):
    start_season(page, "Class", "Quant")
    unfold(page, "Who may enter")
    page.get_by_label("Join code").fill("AUTUMN")
    page.get_by_label("Unlisted").check()
    page.get_by_label("Adults only").uncheck()
    press(page, "Save")
    upload_tape(page, days(0.1, 0.1, -0.1, -0.1), tmp_path)
    expect(page.get_by_text("No bot can be ranked on it")).to_be_visible()
    page.get_by_label("Both: feedback").check()
    page.get_by_label("Trading days needed").fill("1")
    press(page, "Use this tape")
    expect(page.get_by_text("Quant has its feedback tape")).to_be_visible()
    open_season(page, "Tools")
    unfold(page, "Add baselines")
    page.get_by_label("Favourite").check()
    press(page, "Add baselines")
    season = Season.objects.get()

    for student, size in (("ada", 100), ("bo", 30)):
        become(page, student)
        page.goto("/seasons/quant/")
        page.get_by_role("link", name="Submit a bot").click()
        page.get_by_label("Join code").fill("autumn")
        press(page, "Join")
        expect(page.get_by_label("18 or over")).to_have_count(0)
        submit(page, buyer(size), student.title())
    submit(page, buyer(200))
    page.get_by_role("button", name="Choose to count").last.click()
    expect(page.get_by_text("counts, whatever you upload later")).to_be_visible()
    assert_accessible(page)
    page.goto("/seasons/quant/")
    page.get_by_role("link", name="Feedback", exact=True).click()
    expect(row_of(page, "Ada").locator(".rank")).to_have_text(["1"])

    at(clock, season.window_closes)
    at(clock, season.appeals_close)
    become(page, "ada")
    assert_final(page, season)
    page.goto("/seasons/quant/feedback/")
    expect(row_of(page, "Ada").locator(".rank")).to_have_text(["1", "2"])
    expect(row_of(page, "Favourite (baseline)").locator(".rank")).to_have_count(0)
    assert_accessible(page)
    with page.expect_download() as download:
        open_season(page, "Gradebook")
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    grades = [(row["username"], row["feedback_rank"], row["rank"], row["uploads"]) for row in rows]
    assert grades == [("ada", "1", "2", "1"), ("bo", "2", "1", "2")]


def test_a_weekend_hackathon_with_a_team_of_three(page, clock, discord, tmp_path):
    start_season(page, "Hackathon", "Weekend")
    page.get_by_label("Window opens").fill(f"{timezone.now() + 24 * HOUR:%Y-%m-%dT%H:%M}")
    unfold(page, "Discord")
    page.get_by_label("Discord webhook").fill(WEBHOOK)
    unfold(page, "Settings")
    page.get_by_label("max_team_size").fill("3")
    press(page, "Save")
    upload_tape(page, days(0.1), tmp_path)
    press(page, "Use this tape")
    expect(page.get_by_text("Weekend has its tape")).to_be_visible()
    season = Season.objects.get()
    at(clock, season.window_opens)

    become(page, "ada")
    page.goto("/seasons/weekend/submit/")
    submit(page, buyer(100), "Trio")
    for mate in map(make_user, ("bo", "cy")):
        page.get_by_label("Team mate").fill(mate.username)
        press(page, "Invite")
        expect(page.get_by_text(f"{mate} Invited")).to_be_visible()
    open_season(page, "Announce")
    page.get_by_label("Title").fill("Pizza is here")
    page.get_by_label("Body").fill("Tell @everyone: room 2.")
    press(page, "Save")
    expect(page.get_by_text("was added successfully")).to_be_visible()
    run_jobs()
    for mate in ("bo", "cy"):
        become(page, mate)
        page.goto("/dashboard/")
        for box in page.get_by_role("checkbox").all():
            box.check()
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_text("Tell @everyone: room 2.")).to_be_visible()
    assert season.entries.get().members.count() == 3

    for moment in (season.window_closes, season.closes, season.appeals_close):
        at(clock, moment)
    assert_final(page, season)
    posted = "\n".join(message["content"] for message in discord.messages)
    assert all(news in posted for news in ("Pizza is here", "Running", "Rank 1: Trio"))
    assert "@everyone" not in posted


@pytest.fixture
def venue(monkeypatch, tmp_path, clock):
    with History() as venue:
        use_venue(venue, monkeypatch)
        monkeypatch.setattr("arena.feeds.polymarket.venue.cache_dir", lambda: tmp_path)
        for slug in ("decided", "rain"):
            rising = {"price": lambda ts, start=venue.now: round(0.3 + (ts - start) / 4e6, 2)}
            venue.add(slug, **rising, event=slug, question=f"Is it {slug}?", endDate="2999-01-01")
        yield venue


def test_a_forward_season_with_prizes(page, clock, venue, settings):
    start_season(page, "Forward", "Ahead")
    unfold(page, "Prizes")
    page.get_by_label("Prize pool").fill("1000")
    unfold(page, "Other dates")
    page.get_by_label("Window closes").fill(f"{timezone.now() + 24 * HOUR:%Y-%m-%dT%H:%M}")
    page.get_by_label("Closes:", exact=True).fill(f"{timezone.now() + 96 * HOUR:%Y-%m-%dT%H:%M}")
    unfold(page, "Settings")
    page.get_by_label("min_trading_days").fill("2")
    press(page, "Save")
    open_season(page, "Universe")
    page.get_by_label("Is it decided?").check()
    page.get_by_label("Reason").fill("Its result is known.")
    press(page, "Strike it out")
    expect(page.get_by_label("Is it decided?")).to_have_count(0)
    season = Season.objects.get()

    become(page, "ada")
    page.goto("/seasons/ahead/submit/")
    submit(page, buyer(100), "Seer")
    at(clock, season.window_closes)
    assert [market.market_id for market in season.markets.all()] == ["rain"]
    for moment in (season.window_closes + 26 * HOUR, season.closes + HOUR, season.appeals_close):
        venue.now = int(moment.timestamp())
        at(clock, moment)
        page.goto("/seasons/ahead/")
        expect(page.get_by_role("link", name="Seer").first).to_be_visible()
    expect(page.get_by_text("Its result is known.").first).to_be_visible()
    assert_final(page, season)

    ada = User.objects.get(username="ada")
    ada.set_password("a long way round")
    ada.save()
    become(page, "ada")
    page.goto("/seasons/ahead/prizes/")
    page.get_by_role("link", name="Your payout address").click()
    page.get_by_label("Password").fill("a long way round")
    page.keyboard.press("Enter")
    page.get_by_label("Polygon address").fill(WALLET)
    page.keyboard.press("Enter")
    expect(page.get_by_text("The payout address is saved")).to_be_visible()
    become(page, "organiser")
    page.goto("/admin/appeals/closing/")
    page.get_by_role("link", name="Ahead").first.click()
    press(page, "Release the payouts")
    node = Polygon(int(timezone.now().timestamp()))
    with serving(node) as settings.POLYGON_RPC_URL:
        page.get_by_label("Transaction hash").fill(node.send((WALLET, 400 * ONE)))
        press(page, "Check and record")
        expect(page.get_by_text("Recorded as paid: 400 USDC to Seer")).to_be_visible()
    page.goto("/seasons/ahead/prizes/")
    expect(row_of(page, "Seer")).to_contain_text(re.compile(r"400\.00\s+Paid"))
