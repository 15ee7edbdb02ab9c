"""A site that badfa93 backed up in mid-season is restored and upgraded, and carries on.

Its seasons, all on simulated prices:

live      Keeper and Experiment have checkpoints, and Type Checker has none
desk      An arena of two bots, with checkpoints
tuples    Unpacker and As Dict use a Market as a tuple
closed    Audited has Type Checker's code. Its audit and an appeal's replay are queued
forward   Half a day of two has been fetched and run
practice  An upload is queued
"""

import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("bot", ["type-checker", "rival", "buyer"])
def test_the_bundle_of_a_run_that_spans_the_upgrade_verifies(upgraded, command, bot):
    assert command("verify", upgraded.folder / f"{bot}.zip", "--json")["verified"]


def test_a_maintainers_token_from_before_scopes_is_a_builders(upgraded):
    digest = hashlib.sha256(EXPECTED["token"].encode()).hexdigest()
    assert upgraded.query("SELECT sha256, scope FROM submissions_token") == [(digest, "builder")]


def test_an_ordinary_restart_tries_no_bot(upgraded):
    # With its season back, any trial would fail.
    upgraded.query("UPDATE seasons_season SET cancelled_at = NULL")
    assert upgraded.succeed("manage.py", "prepare").stderr == ""
