"""A site that badfa93 backed up in mid-season is restored and upgraded, and carries on.

Its seasons, all on simulated prices:

live      Keeper and Experiment have checkpoints, and Field Counter has none
desk      An arena of two bots, with checkpoints
tuples    Unpacker and As Dict use a Market as a tuple
closed    Audited has Field Counter's code. Its audit and an appeal's replay are queued
forward   Half a day of two has been fetched and run
practice  An upload is queued
"""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from zorlek.lib.release import VERSION

ROOT = Path(__file__).parents[2]
FILES = Path(__file__).parent / "badfa93"
EXPECTED = json.loads((FILES / "expected.json").read_text())
CANCEL_TUPLES = "UPDATE seasons_season SET cancelled_at = live_starts WHERE slug = 'tuples'"
RUNS = (
    "arena_run JOIN submissions_entry AS entry ON entry.id = entry_id "
    "JOIN submissions_bot AS bot ON bot.id = bot_id"
)


class Site:
    def __init__(self, environment, folder):
        self.folder = folder
        self.environment = environment | {
            "ZORLEK_DATA_DIR": str(folder / "data"),
            "ZORLEK_CACHE_DIR": str(folder / "cache"),
        }
        shutil.unpack_archive(FILES / "backup.zip", folder / "backup")
        self.succeed("manage.py", "restore", folder / "backup")

    def python(self, *arguments):
        words = [sys.executable, *arguments]
        return subprocess.run(
            words, env=self.environment, cwd=ROOT, capture_output=True, text=True, timeout=300
        )

    def succeed(self, *arguments):
        done = self.python(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def query(self, sql):
        with (
            closing(sqlite3.connect(self.folder / "data" / "zorlek.sqlite3")) as database,
            database,
        ):
            return database.execute(sql).fetchall()


@pytest.fixture(scope="module")
def upgraded(released_environment, tmp_path_factory):
    site = Site(released_environment, tmp_path_factory.mktemp("upgraded"))
    site.query(CANCEL_TUPLES)
    site.succeed("manage.py", "prepare")
    site.succeed("-m", "tests.released.carry_on", site.folder)
    return site


@pytest.mark.parametrize("bot", EXPECTED["journal_hashes"])
def test_a_run_goes_on_from_its_checkpoint_to_the_end_that_the_release_gave_it(upgraded, bot):
    found = upgraded.query(f"SELECT status, journal_hash FROM {RUNS} WHERE slug = '{bot}'")
    assert found == [("finished", EXPECTED["journal_hashes"][bot])]


def test_the_forward_tape_keeps_its_way_of_quoting(upgraded):
    assert (EXPECTED["forward_tape"],) in upgraded.query("SELECT sha256 FROM arena_tape")


def test_the_queued_upload_is_tried_and_run(upgraded):
    assert upgraded.query(f"SELECT status FROM {RUNS} WHERE slug = 'waiting'") == [("finished",)]


@pytest.mark.parametrize("bot", ["field-counter", "rival", "buyer"])
def test_the_bundle_of_a_run_that_spans_the_upgrade_verifies(upgraded, command, bot):
    assert command("verify", upgraded.folder / f"{bot}.zip", "--json")["verified"]


def test_a_maintainers_token_from_before_scopes_is_a_builders(upgraded):
    digest = hashlib.sha256(EXPECTED["token"].encode()).hexdigest()
    assert upgraded.query("SELECT sha256, scope FROM submissions_token") == [(digest, "builder")]


def test_an_ordinary_restart_tries_no_bot(upgraded):
    upgraded.query("UPDATE seasons_season SET cancelled_at = NULL")  # two of its bots would fail
    assert upgraded.succeed("manage.py", "prepare").stderr == ""


def test_a_recovery_that_differs_flags_nobody_and_loses_no_call(upgraded):
    run = upgraded.query(f"SELECT status, calls, lost FROM {RUNS} WHERE slug = 'field-counter'")
    [(told,)] = upgraded.query("SELECT body FROM submissions_notice WHERE key LIKE 'afresh:%'")
    assert run == [("finished", 30, 0)]
    assert "not held against it, as it began on Zorlek 0.1.0" in told
    assert upgraded.query("SELECT * FROM submissions_flag") == []


def test_an_audit_and_an_appeal_that_differ_clear_the_bot_on_its_orders(upgraded):
    audits = upgraded.query("SELECT status, summary, log FROM appeals_audit")
    assert len(audits) == 2
    for status, summary, log in audits:
        assert status == "cleared"
        assert "the run began on Zorlek 0.1.0" in summary
        assert "ok      The journal's orders give its fills and closes." in log


def test_a_bundle_names_the_release_that_began_its_run(upgraded):
    def release(bot):
        with zipfile.ZipFile(upgraded.folder / f"{bot}.zip") as bundle:
            return json.loads(bundle.read("bundle.json"))["release"]

    assert (release("keeper"), release("waiting")) == ("0.1.0", VERSION)


@pytest.fixture(scope="module")
def restored(released_environment, tmp_path_factory):
    """With only the runs that fail and one that passes, since each trial costs CPU."""
    site = Site(released_environment, tmp_path_factory.mktemp("restored"))
    site.query("UPDATE seasons_season SET cancelled_at = closes WHERE slug IN ('live', 'desk')")
    return site


@pytest.mark.parametrize("route", ["manage.py migrate", "-m zorlek serve --reload"])
def test_bots_that_now_fail_are_named_and_nothing_is_migrated(restored, route):
    """`serve` and `prepare` reach `migrate` by the same call as `serve --reload`."""
    before = restored.query("SELECT * FROM django_migrations")
    done = restored.python(*route.split())
    assert done.returncode != 0
    named = re.findall(r"([A-Z][\w ]+) in \w+ \(version", done.stderr.splitlines()[-1])
    assert named == ["Unpacker", "As Dict"], done.stderr
    assert "ValueError: too many values to unpack" in done.stderr
    assert restored.query("SELECT * FROM django_migrations") == before


def test_the_new_release_backs_up_a_site_that_it_has_not_migrated(restored):
    assert (
        "45 stored files" in restored.succeed("manage.py", "backup", restored.folder / "new").stdout
    )
