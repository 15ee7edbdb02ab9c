import html
import io
import json
import time
import zipfile
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from arena.models import Run
from arena.tape.simulated_series import simulate_rolling
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from submissions.checks.archive import unpack
from submissions.models import Entry, Member, Version
from submissions.starters import DEFAULT, STARTERS
from tests.support.rows import make_entry, make_user
from tests.support.versions import upload
from zorlek.lib import store
from zorlek.site.accounts import personal_data
from zorlek.site.demo.entrants import run_season
from zorlek.site.entries.editor import backtest, tries
from zorlek.site.jobs import dispatch
from zorlek.site.jobs.timetable import TIMETABLE, tidy_up
from zorlek.site.models import Draft, Try

pytestmark = pytest.mark.django_db

BOT = """from zorlek.sdk import Order
class Bot:
    tick_interval = 3600
    def on_tick(self, state):
        print("<b>called</b>")
        return [Order.buy(name, state.rng.randint(5, 50)) for name in state.ticks]
"""
FIRST = {"name": "Mine", "adult": "on", "own_work": "on"}


class Builder:
    """Someone with the editor open."""

    def __init__(self, season, name="ada"):
        self.user, self.client = make_user(name), Client()
        self.url = f"/seasons/{season.slug}/submit/"
        self.client.force_login(self.user)
        self.reload()

    def reload(self):
        self.page = self.client.get(self.url)
        self.draft = self.page.context["draft"]
        self.revision = self.draft.revision
        return self.draft.source

    def save(self, source, packages=(), action="save"):
        sent = {"revision": self.revision, "source": source, "packages": packages}
        response = self.client.post(f"{self.url}{action}/", sent)
        if response.status_code == 200:
            self.revision = response.json()["revision"]
        return response

    def press_try(self, source):
        return self.save(source, action="try").json().get("refusal")

    def result(self, source):
        assert not self.press_try(source)
        assert tries.run_next()
        return self.client.get(f"{self.url}result/")

    def start(self, origin, **fields):
        return self.client.post(f"{self.url}start/", {"origin": origin} | fields)

    def submit(self, **fields):
        return self.client.post(self.url, {"revision": self.revision} | fields)


def files_of(version):
    return unpack(store.get(version.package))[0]


def test_submitting_makes_an_ordinary_version_with_the_chosen_packages(season):
    ada = Builder(season)
    assert ada.draft.source == STARTERS[DEFAULT].source
    ada.save("\n# é </textarea>\r\nx = 1", ["orjson", "numpy"])
    assert ada.reload() == "\n# é </textarea>\nx = 1"
    assert "&lt;/textarea&gt;" in ada.page.text
    assert "required" in ada.submit(name="Mine").text
    assert ada.submit(**FIRST, note="first").status_code == 302
    version = Version.objects.get(status="queued", note="first")
    assert files_of(version) == {
        "bot.py": "\n# é </textarea>\nx = 1".encode(),
        "requirements.txt": b"numpy==2.2.6\norjson==3.10.18\n",
    }


@pytest.mark.parametrize(("preset", "starter"), [("practice", "forecaster"), ("class", DEFAULT)])
def test_it_opens_on_the_forecaster_only_if_a_public_tape_has_a_forecast(opened, preset, starter):
    attach_tape(season := opened(preset), simulate_rolling(1))
    assert Builder(season).draft.starter == starter


def test_a_version_keeps_its_other_files_and_its_pins(season):
    entry = make_entry(season, "Mine", make_user("ada"))
    source = f"# coding: latin-1\n{BOT}# é\n"
    files = {
        "main.py": source.encode("latin-1"),
        "w.bin": b"\0\1",
        "requirements.txt": b"numpy==2.1",
    }
    first = upload(entry, files, timezone.now())
    ada = Builder(season)
    ada.submit()
    assert entry.versions.count() == 1  # unchanged, so it is the same version
    ada.save(ada.reload() + "# more\n", ["numpy", "scipy"])
    ada.submit()
    assert files_of(entry.versions.first()) == files | {
        "main.py": source.replace("latin-1", "utf-8").encode() + b"# more\n",
        "requirements.txt": b"numpy==2.1\nscipy==1.15.3\n",
    }
    ada.start(first.pk)
    assert ada.reload().endswith("# é\n")


def test_a_version_that_cannot_be_opened_says_so(season):
    version = upload(make_entry(season, "Mine", make_user("ada")), b"no zip", timezone.now())
    ada = Builder(season)
    ada.start(version.pk)
    assert ada.reload() == STARTERS[DEFAULT].source
    assert "no Python file" in ada.page.text


def test_unsubmitted_changes_are_replaced_only_after_asking(season):
    ada = Builder(season)
    ada.save("mine")
    assert "Replace your draft?" in ada.start("trend").text
    assert ada.reload() == "mine"
    ada.start("trend", replace="")
    assert ada.reload() == STARTERS["trend"].source


def test_a_second_tab_overwrites_nothing(season):
    one, two = Builder(season), Builder(season)
    one.save("one")
    assert two.save("two").status_code == 409
    assert "another tab" in two.submit(**FIRST).text
    assert (two.reload(), Entry.objects.count()) == ("one", 0)


def test_a_team_mates_version_leaves_a_draft_alone_and_is_not_replaced_unseen(season):
    entry = make_entry(season, "Mine", make_user("ada"))
    Member.objects.create(
        season=season, entry=entry, user=make_user("bo"), seat=2, attested_at=timezone.now()
    )
    ada, bo = Builder(season), Builder(season, "bo")
    ada.save("ada = 1")
    bo.save("bo = 1")
    bo.submit()
    refused = ada.submit()
    assert "bo sent a version while you were editing" in refused.text
    assert refused.context["draft"].source == "ada = 1"
    assert ada.submit(seen=refused.context["newer"].pk).status_code == 302
    assert bo.reload() == "ada = 1"  # his draft had nothing unsubmitted


def test_source_stays_with_its_team(season):
    entry = make_entry(season, "Mine", make_user("ada"))
    version = upload(entry, {"bot.py": BOT, "secret.py": "x = 1"}, timezone.now())
    ada, eve = Builder(season), Builder(season, "eve")
    for origin in (version.pk, "²", "", "9" * 30):
        assert eve.start(origin).status_code == 404
    ada.result("def (")
    assert "line 1" not in eve.client.get(f"{eve.url}result/").text
    assert Client().get(f"{eve.url}result/").status_code == 401
    assert Client().post(f"{eve.url}try/").status_code == 401
    entry.members.all().delete()
    ada.press_try(BOT)
    assert list(unpack(bytes(Try.objects.last().package))[0]) == ["bot.py"]


@pytest.mark.parametrize(
    ("source", "packages"), [("x" * 100_001, []), ("\0", []), ("x", ["requests"])], ids=range(3)
)
def test_bad_input_is_refused_and_the_draft_stays(season, source, packages):
    ada = Builder(season)
    assert "cannot be saved" in ada.save(source, packages).json()["error"]
    assert ada.reload() == STARTERS[DEFAULT].source


def test_tries_have_their_own_queue_and_limits(
    season, settings, django_capture_on_commit_callbacks, time_machine
):
    settings.TRIES_PER_HOUR = 2
    ada = Builder(season)
    with django_capture_on_commit_callbacks(execute=True):
        ada.press_try("(")
    assert [task.key for task in OrmQ.objects.all()] == ["editor"]
    assert "not finished" in ada.press_try("((")
    OrmQ.objects.all().delete()
    [job] = [job for job in TIMETABLE if job.name == "start tries"]
    import_string(job.function)()  # a lost task loses no try
    assert [task.key for task in OrmQ.objects.all()] == ["editor"]
    tries.run_next()
    ada.result("(")
    assert "2 times an hour" in ada.press_try("kept")
    assert ada.reload() == "kept"
    assert ada.submit(**FIRST).status_code == 302
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    tidy_up()
    assert not Try.objects.exists()
    assert not ada.press_try("(")


def test_after_the_deadline_a_draft_is_saved_and_not_tried(season, time_machine):
    ada = Builder(season)
    time_machine.move_to(season.entries_close)
    assert "not taking bots" in ada.press_try("late")
    assert Draft.objects.get().source == "late"


def test_a_try_that_keeps_killing_its_worker_is_given_up(season):
    Builder(season).press_try(BOT)
    Try.objects.update(attempt=tries.MAX_ATTEMPTS)
    assert tries.run_next()
    assert Try.objects.get().result == tries.FAILED
    assert not tries.run_next()


def test_drafts_and_tries_are_exported_and_erased(season):
    ada, file = Builder(season), io.BytesIO()
    ada.result("def (")
    personal_data.export(ada.user, file, timezone.now())
    account = json.loads(zipfile.ZipFile(file).read("account.json"))
    assert account["drafts"][0]["source"] == "def ("
    assert "line 1" in account["tries"][0]["result"]["problems"][0]
    personal_data.delete_account(ada.user, timezone.now())
    assert (Draft.objects.count(), Try.objects.count()) == (0, 0)


def test_a_hidden_tape_is_never_tried_on(opened):
    season = opened("tournament", feed="recorded")
    attach_tape(season, simulate(1, markets=1, pace=600))
    assert backtest.public_tape(season, timezone.now()) is None
    attach_tape(season, simulate(1, 1, seed=1, pace=600, start=10**9), stage="feedback")
    assert backtest.public_tape(season, timezone.now()).stage == "feedback"


@pytest.mark.sandbox
def test_a_try_touches_no_board_and_is_the_run_that_the_board_gets(practice):
    ada = Builder(practice)
    page = ada.result(BOT)
    assert "&lt;b&gt;called" in page.text
    assert "Too few events to tell" in page.text
    assert (Entry.objects.count(), Run.objects.count()) == (0, 0)
    ada.submit(**FIRST)
    dispatch.try_upload()
    run_season(practice, timezone.now())
    assert page.context["result"]["run"]["journal_hash"] == Run.objects.get().journal_hash


@pytest.mark.sandbox
@pytest.mark.parametrize(
    ("line", "words"),
    [("1 / 0", "division by zero"), ("import requests", "allow-list"), ("x = = 1", "syntax")],
)
def test_a_problem_has_its_line(practice, line, words):
    remark = (
        Builder(practice).result(BOT.replace('print("<b>called</b>")', line)).context["remarks"][0]
    )
    assert (remark.line, remark.tone) == (5, "bad")
    assert words in remark.text


@pytest.mark.sandbox
def test_an_endless_loop_has_its_line(opened, settings):
    settings.TRY_S = 2
    season = opened("practice", settings={"tick_timeout_s": 1})
    attach_tape(season, simulate(1, markets=1, pace=600))
    result = Builder(season).result(BOT.replace('print("<b>called</b>")', "while True: pass"))
    assert result.context["remarks"][0].line == 5


@pytest.mark.sandbox
@pytest.mark.parametrize("preset", ["practice", "arena"])
def test_a_stuck_call_ends_with_the_try_and_not_with_its_time_budget(opened, settings, preset):
    settings.TRY_S, season = 3, opened(preset)
    stuck = BOT.replace('print("<b>called</b>")', "import threading; threading.Event().wait()")
    page = Builder(season).result(stuck)
    (remark,) = page.context["remarks"]
    assert remark.text == f"{backtest.INTERRUPTED} It was stopped at bot.py, line 5."
    assert (remark.line, page.context["result"]["run"]["lost"]) == (5, 0)
    assert "gets further" not in page.text


@pytest.mark.sandbox
def test_a_try_that_got_no_cpu_does_not_blame_the_bot(practice, settings, monkeypatch):
    settings.TRY_S, advance = 2, backtest.Run.advance
    monkeypatch.setattr(backtest.Run, "advance", lambda *given: (advance(*given), time.sleep(2)))
    page = Builder(practice).result(BOT)
    assert "The site was busy" in page.text
    assert "gets further" not in page.text
    assert not page.context["remarks"]


@pytest.mark.sandbox
@pytest.mark.parametrize("preset", ["tournament", "arena"])
def test_a_slow_bot_shows_how_far_it_got_on_the_default_tape(opened, settings, preset):
    settings.TRY_S = 1
    slow = BOT.replace("3600", "1").replace("print(", "import time; time.sleep(0.2); print(")
    text = html.unescape(Builder(opened(preset)).result(slow).text)
    assert "ran out of time" in text
    assert "the default tape" in text
    assert "Its prices are simulated" in text
    assert ("Tourist at the desk" in text) == (preset == "arena")
