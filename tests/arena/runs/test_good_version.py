"""An upload never costs a team the version that works."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from arena.runs import progress, versions
from arena.runs.schedule import schedule_runs
from arena.runs.tracebacks import last_exception
from arena.runs.versions import choose
from arena.tape_store.attachment import attach_tape
from ratings import standings
from submissions import tokens
from submissions.checks.zips import zip_files
from submissions.uploads import receive
from tests.arena.runs.support import (
    DURING_WINDOW,
    drifting_tape,
    entry_that_ran,
    run_all,
    trader,
    upload_and_try,
)
from tests.support.once import shared
from tests.support.rows import make_entry, make_season, make_user
from tests.support.versions import activate, entered, upload
from zorlek.lib.errors import Refused

pytestmark = pytest.mark.sandbox

FLAKY = """
class Flaky:
    calls = 0

    def on_tick(self, state):
        self.calls += 1
        if self.calls % 5 == 0:
            state.freecash
"""


LIMIT_55 = """
from zorlek.sdk import Order

class Cents:
    def on_tick(self, state):
        market_id = next(iter(state.ticks))
        return [Order.cancel(market_id), Order.buy(market_id, 5, limit=55)]
"""
NO_RETURN = trader().replace("return [", "orders = [")
# It trades in its trial, whose seed is 0, and then does something else.
TWO_FACED = trader().replace("self.calls += 1", "self.calls += 1\n        if state.seed: DEED")
PEEKER = TWO_FACED.replace("DEED", "state.tick_at(next(iter(state.ticks)), state.ts + 1)")


def later(minutes):
    return DURING_WINDOW + timedelta(minutes=minutes)


@pytest.fixture
def entry(db, time_machine):
    time_machine.move_to(later(30))
    return entry_that_ran()


def page_of(client, entry):
    client.force_login(entry.bot.owner)
    return client.get(f"/dashboard/entries/{entry.pk}/").text


def test_a_version_that_fails_its_run_gives_way_to_the_last_good_one(entry, client):
    good, values = entry.runs.get(), list(entry.valuations.values())
    bad = upload_and_try(entry, TWO_FACED.replace("DEED", "state.freecash"), later(1))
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
    for minute, source in enumerate([PEEKER, TWO_FACED.replace("DEED", "1 / 0")], 1):
        upload_and_try(entry, source, later(minute))
        run_all()
    again = entry.runs.get(counts=True)
    assert (again, again.status, again.journal_hash) == (good, "finished", good.journal_hash)
    assert not entry.is_disqualified()


def test_the_page_polls_until_the_boards_show_a_disqualification(entry, client):
    standings.refresh(entry.season, later(1))
    upload_and_try(entry, PEEKER, later(1))
    run_all()
    page = page_of(client, entry)
    assert "hx-trigger" in page
    assert "Rank 1" not in page
    standings.refresh(entry.season, later(2))
    assert "hx-trigger" not in page_of(client, entry)


def test_a_version_that_never_traded_is_not_fallen_back_to(entry):
    good = entry.active_version
    for minute, deed in enumerate(["return", "1 / 0"], 1):
        upload_and_try(entry, TWO_FACED.replace("DEED", deed), later(minute))
        run_all()
    entry.refresh_from_db()
    assert entry.active_version == good


@pytest.mark.parametrize(
    ("source", "why"),
    [(FLAKY, "lost over 1%"), (LIMIT_55, "rejected as mistakes"), (NO_RETURN, "placed no orders")],
    ids=["flaky", "limit 55", "no return"],
)
def test_a_slip_waits_to_be_confirmed(entry, client, source, why):
    good = entry.active_version
    slip = upload_and_try(entry, source, later(1))
    assert (slip.status, slip.held, entry.active_version) == ("accepted", True, good)
    assert why in entry.bot.owner.notices.get(subject__contains="confirm").body
    page = page_of(client, entry)
    assert why in page
    assert "Use it anyway" in page

    with pytest.raises(Refused, match="Only Ada's team"):
        versions.confirm(slip, make_user("rival"), later(2))
    client.post(f"/dashboard/versions/{slip.pk}/confirm/")
    entry.refresh_from_db()
    assert (entry.active_version, entry.active_version.held) == (slip, False)
    assert f"/dashboard/versions/{good.pk}/restore/" in page_of(client, entry)


def test_the_api_holds_a_slip_until_it_is_confirmed(entry, client):
    token = {"Authorization": f"Bearer {tokens.issue(entry.bot.owner, 'cli', later(1))[1]}"}
    root = "/api/v1/seasons/season/versions"
    package = SimpleUploadedFile("flaky.zip", zip_files({"bot.py": FLAKY}))
    sent = client.post(f"{root}?note=Try", {"package": package}, headers=token).json()
    versions.try_next()
    held = client.get(f"{root}/{sent['sha256']}", headers=token).json()
    assert [held[name] for name in ("held", "filename", "note")] == [True, "flaky.zip", "Try"]
    confirmed = client.post(f"{root}/{sent['sha256']}/confirm", headers=token).json()
    assert (confirmed["active"], confirmed["held"]) == (True, False)


def test_nothing_waits_when_the_active_version_is_no_better(db):
    entry = make_entry(make_season(), "Ada")
    for minute, source in enumerate([LIMIT_55, NO_RETURN, NO_RETURN + "# again"]):
        version = upload_and_try(entry, source, later(minute))
        assert entry.active_version == version


def test_going_back_is_not_refused_for_too_many_uploads(entry, settings):
    good, settings.UPLOADS_PER_HOUR = entry.active_version, 1
    activate(entry, NO_RETURN, later(1))
    assert upload(entry, trader(), later(2)) == good


def test_a_version_that_is_sent_again_keeps_its_class(entry):
    files = {"bot.py": trader(), "old.py": "from bot import Trader\nclass Old(Trader): pass"}
    stored = activate(entry, files, later(1))
    entry.versions.filter(pk=stored.pk).update(
        entry_class="Old (old.py, line 2)", tried_at=later(1)
    )
    activate(entry, NO_RETURN, later(2))
    versions.try_version(receive(entry, entry.bot.owner, zip_files(files), later(3)), later(3))
    entry.refresh_from_db()
    assert (entry.active_version, entry.active_version.entry_class) == (
        stored,
        "Old (old.py, line 2)",
    )


@shared
def entry_held_at_the_deadline():
    season = make_season(feed="recorded")
    attach_tape(season, drifting_tape())
    entry = entered(season, "Ada", trader())
    upload_and_try(entry, FLAKY, season.window_closes - timedelta(minutes=1))
    return entry


def test_the_counted_run_waits_for_a_confirmation_after_the_deadline(db):
    entry = entry_held_at_the_deadline()
    slip, now = entry.versions.get(held=True), entry.season.window_closes + timedelta(minutes=58)
    schedule_runs(now)
    assert not entry.runs.exists()
    assert not progress.is_complete(entry.season, now)
    with pytest.raises(Refused, match="closed"):
        choose(slip, entry.bot.owner, now)
    for _click in range(2):
        versions.confirm(slip, entry.bot.owner, now)
    schedule_runs(now)
    assert entry.runs.get(counts=True).version == slip


def test_an_hour_after_its_trial_the_sound_version_runs(db):
    entry = entry_held_at_the_deadline()
    slip, now = entry.versions.get(held=True), entry.season.window_closes + timedelta(minutes=59)
    with pytest.raises(Refused, match="closed"):
        versions.confirm(slip, entry.bot.owner, now)
    schedule_runs(now)
    assert entry.runs.get(counts=True).version == entry.active_version != slip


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
