"""A simulated tape and capture in format 2 keep their market facts, origin and hashes."""

import json
from pathlib import Path

FILES = Path(__file__).parent / "format-2"
EXPECTED = json.loads((FILES / "expected.json").read_text())


def test_the_tape_keeps_its_facts_origin_and_hashes(command, assert_holds):
    assert_holds(command("tape", "info", FILES / "tape.parquet", "--json"), EXPECTED["tape"])


def test_the_capture_imports_to_the_same_tape(command, assert_holds, tmp_path):
    command("tape", "import", FILES / "capture.jsonl.gz", "--out", tmp_path / "tape.parquet")
    found = command("tape", "info", tmp_path / "tape.parquet", "--json")
    assert_holds(found, EXPECTED["capture"])
    assert found["sha256"] == EXPECTED["tape"]["sha256"]
