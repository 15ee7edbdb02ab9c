"""A bundle in format 2 verifies, and a live desk goes on from checkpoints in format 1."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

MANAGE = [sys.executable, Path(__file__).parents[2] / "manage.py"]
FILES = Path(__file__).parent / "engine-2"
EXPECTED = json.loads((FILES / "expected.json").read_text())
PATIENCE = 240


def test_a_bundle_with_a_desk_log_and_a_restore_verifies_with_its_bot(command, assert_holds):
    report = command("verify", FILES / "desk.zip", "--bot", FILES / "dealer.py", "--json")
    assert_holds(report, EXPECTED["desk"])


def test_an_upgraded_host_restores_the_bots_from_their_checkpoints(released_environment, tmp_path):
    """If this fails after a renaming, live bots would lose their memory at the upgrade."""
    environment = released_environment | {"ZORLEK_CHECKPOINT_EVERY_S": "1000000"}
    shutil.unpack_archive(FILES / "backup.zip", tmp_path / "backup")
    for words in (["restore", tmp_path / "backup"], ["migrate"]):
        subprocess.run([*MANAGE, *words], env=environment, check=True, timeout=PATIENCE)
    database = Path(environment["ZORLEK_DATA_DIR"], "zorlek.sqlite3")
    finished = "SELECT restores, journal_hash FROM arena_run WHERE status = 'finished' ORDER BY id"
    deadline = time.monotonic() + PATIENCE
    with (
        closing(sqlite3.connect(database, timeout=30)) as connection,
        subprocess.Popen([*MANAGE, "host_runs"], env=environment) as host,
    ):
        try:
            while len(runs := connection.execute(finished).fetchall()) < 2:
                assert host.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.25)
        finally:
            host.terminate()
    assert runs == [(f"[{EXPECTED['restored_from']}]", each) for each in EXPECTED["journal_hashes"]]
