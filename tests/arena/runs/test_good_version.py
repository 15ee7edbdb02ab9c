"""An upload never costs a team the version that works."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from arena.runs import versions
from arena.runs.execution.recorded import run_next
from arena.runs.schedule import schedule_runs
from arena.runs.tracebacks import last_exception
from arena.tape_store.attachment import attach_tape
from ratings import standings
from submissions import tokens
from submissions.checks.zips import zip_files
from submissions.uploads import receive
from tests.arena.runs.support import (
    DURING_WINDOW,
    PEEKER,
    drifting_tape,
    entered,
    sly,
    trader,
    upload,
)
from tests.support.once import shared
from tests.support.rows import make_season, make_user
from zorlek.lib.errors import Refused

FLAKY = """
class Flaky:
    calls = 0

    def on_tick(self, state):
        self.calls += 1
        if self.calls % 5 == 0:
            state.freecash
"""


def later(minutes):
    return DURING_WINDOW + timedelta(minutes=minutes)


def run_all():
    schedule_runs(DURING_WINDOW)
    while run_next():
        pass


@shared
def entry_that_ran():
    season = make_season(feed="practice", rules={"min_trading_days": 0})
    attach_tape(season, drifting_tape())
    entry = entered(season, "Ada", trader())
    run_all()
    return entry


@pytest.fixture
def entry(db, time_machine):
    time_machine.move_to(later(30))
    return entry_that_ran()


def page_of(client, entry):
    client.force_login(entry.bot.owner)
    return client.get(f"/dashboard/entries/{entry.pk}/").text


def test_a_version_that_fails_its_run_gives_way_to_the_last_good_one(entry, client):
    good, values = entry.runs.get(), list(entry.valuations.values())
    bad = upload(entry, sly("state.freecash"), later(1))
    assert entry.active_version == bad
    run_all()

    entry.refresh_from_db()
    assert (entry.active_version, entry.runs.get(counts=True)) == (good.version, good)
    assert list(entry.valuations.values()) == values
    assert not entry.disqualifications.exists()
    assert standings.ranked(standings.refresh(entry.season, later(2)), "composite").get().rank == 1
    assert "freecash" in entry.bot.owner.notices.get(subject__contains="active again").body
    page = page_of(client, entry)
    for words in ("is active again", "freecash", "Run disqualified", "Rank 1"):
        assert words in page
    assert "hx-trigger" not in page
    client.logout()
    assert "freecash" not in client.get(f"/runs/{bad.runs.get().pk}/").text


def test_a_good_version_whose_result_was_replaced_runs_again(entry):
    good = entry.runs.get()
    for minute, source in enumerate([PEEKER, sly("1 / 0")], 1):
        upload(entry, source, later(minute))
        run_all()
    again = entry.runs.get(counts=True)
    assert (again, again.status, again.journal_hash) == (good, "finished", good.journal_hash)
    assert not entry.is_disqualified()


def test_the_page_polls_until_the_boards_show_a_disqualification(entry, client):
    standings.refresh(entry.season, later(1))
    upload(entry, PEEKER, later(1))
    run_all()
    page = page_of(client, entry)
    assert "hx-trigger" in page
    assert "Rank 1" not in page
    standings.refresh(entry.season, later(2))
    assert "hx-trigger" not in page_of(client, entry)


def test_a_careful_upload_that_loses_calls_waits_to_be_confirmed(entry, client):
    good, owner = entry.active_version, entry.bot.owner
    flaky = receive(entry, owner, zip_files({"bot.py": FLAKY}), later(1), careful=True)
    versions.try_version(flaky, later(1))
    entry.refresh_from_db()
    assert (flaky.status, flaky.held, entry.active_version) == ("accepted", True, good)
    assert "Use it anyway" in page_of(client, entry)

    with pytest.raises(Refused, match="Only Ada's team"):
        versions.confirm(flaky, make_user("rival"), later(2))
    with pytest.raises(Refused, match="closed"):
        versions.confirm(flaky, owner, entry.season.closes)
    client.post(f"/dashboard/versions/{flaky.pk}/confirm/")
    entry.refresh_from_db()
    assert (entry.active_version, entry.active_version.held) == (flaky, False)


def test_the_api_holds_a_careful_upload_until_it_is_confirmed(entry, client):
    token = {"Authorization": f"Bearer {tokens.issue(entry.bot.owner, 'cli', later(1))[1]}"}
    root = "/api/v1/seasons/season/versions"
    package = SimpleUploadedFile("flaky.zip", zip_files({"bot.py": FLAKY}))
    sent = client.post(f"{root}?careful=true&note=Try", {"package": package}, headers=token).json()
    versions.try_next()
    held = client.get(f"{root}/{sent['sha256']}", headers=token).json()
    assert [held[name] for name in ("held", "filename", "note")] == [True, "flaky.zip", "Try"]
    confirmed = client.post(f"{root}/{sent['sha256']}/confirm", headers=token).json()
    assert (confirmed["active"], confirmed["held"]) == (True, False)


def test_an_upload_that_is_not_careful_is_only_warned(entry):
    flaky = upload(entry, FLAKY, later(1))
    assert (flaky.unreliable, flaky.held, entry.active_version) == (True, False, flaky)


@pytest.mark.parametrize(
    ("log", "text"),
    [
        ("hello\n", ""),
        ("Traceback (most recent call last):\n  File 'bot.py'\n", ""),
        (
            "Traceback (most recent call last):\n  File 'a'\nKeyError: 1\nprinted\n"
            "Traceback (most recent call last):\n  File 'b'\n    x\nTypeError: no\nprinted\n",
            "TypeError: no",
        ),
    ],
)
def test_the_last_exception_is_read_from_the_log(log, text):
    assert last_exception(log) == text
