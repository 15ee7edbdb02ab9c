import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import timezone

from arena.runs.versions import try_next
from seasons.models import Season
from submissions import tokens
from submissions.models import Entry, Version
from tests.submissions.checks.bots import BOT
from tests.support.command import zorlek
from tests.support.postgres import free_port
from tests.support.rows import make_entry, make_user
from tests.support.versions import activate
from tests.support.waiting import wait_for
from tests.zorlek.site.api.calling import open_season
from zorlek.site.urls import api


@pytest.fixture
def submit(live_server, tmp_path):
    """Runs the command against the site, with this process as the worker that tries uploads."""
    open_season()
    _, secret = tokens.issue(make_user("ada"), "laptop", timezone.now())
    environment = {"ZORLEK_SITE_URL": live_server.url, "ZORLEK_TOKEN": secret}

    def run(source, *arguments, tried=False):
        (tmp_path / "bot.py").write_text(source)
        with ThreadPoolExecutor() as pool:
            command = pool.submit(zorlek, "submit", tmp_path / "bot.py", *arguments, **environment)
            wait_for(lambda: command.done() or (tried and try_next()), "the upload")
            return command.result()

    return run


@pytest.mark.sandbox
def test_it_enters_uploads_and_prints_each_verdict(submit):
    first = submit(BOT, "--name", "Ada", "--attest", tried=True)
    assert (first.returncode, first.stdout.splitlines()[0]) == (0, "Accepted."), first.stderr

    crashing = submit(BOT.replace("return []", "1 / 0"), "--json", tried=True)
    verdict = json.loads(crashing.stdout)
    assert (crashing.returncode, verdict["reason"]) == (1, "runtime_failure")
    assert Entry.objects.get().active_version.sha256 != verdict["sha256"]


@pytest.mark.sandbox
def test_a_version_that_waits_is_a_failure_that_says_how_to_confirm(submit):
    entry = make_entry(Season.objects.get(), "Ada", make_user("ada"))
    activate(entry, BOT, timezone.now())
    entry.versions.update(placed_orders=True)
    held = submit(f"{BOT}# It forgets its orders.", tried=True)
    sha256 = entry.versions.get(held=True).sha256
    assert held.returncode == 1
    assert held.stdout.startswith("Not active yet. It placed no orders")
    assert f"POST /api/v1/seasons/open/versions/{sha256}/confirm" in held.stdout


@pytest.mark.sandbox
def test_a_site_on_the_earlier_release_still_gives_its_verdict(submit, monkeypatch):
    render = api.renderer.render

    def as_earlier(request, data, **status):
        later_fields = ("held_because", "confirm_by")
        return render(request, {k: v for k, v in data.items() if k not in later_fields}, **status)

    monkeypatch.setattr(api.renderer, "render", as_earlier)
    done = submit(BOT, "--name", "Ada", "--attest", tried=True)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "Accepted."), done.stderr


def test_a_package_that_fails_its_checks_is_never_sent(submit):
    result = submit("def (", "--name", "Ada", "--attest")
    assert (result.returncode, Entry.objects.count()) == (1, 0)
    assert "bot.py, line 1" in result.stdout


def test_it_asks_for_an_age_only_if_the_season_does(submit):
    for adults_only in (True, False):
        Season.objects.update(adults_only=adults_only)
        assert ("18 or over" in submit(BOT, "--name", "Ada").stderr) == adults_only
    assert submit(BOT, "--name", "Ada", "--attest", "--wait", "0").returncode == 0
    assert Entry.objects.get().bot.name == "Ada"


def test_each_obstacle_is_one_plain_line(submit):
    def obstacle(*arguments):
        result = submit(BOT, *arguments)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
        return result.stderr

    assert "add --name NAME and --attest" in obstacle("--name", "Ada")
    assert "wrong or revoked" in obstacle("--token", "zlk_stale")
    assert "Cannot reach" in obstacle("--site", f"http://127.0.0.1:{free_port()}")
    make_entry(open_season("other"), "Ada", make_user("ada"))
    assert "--season: open, other" in obstacle()
    assert not Version.objects.exists()
    assert "Waiting for its trial" in submit(BOT, "--season", "other", "--wait", "0").stdout
