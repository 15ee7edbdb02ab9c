"""A simulated rolling tape in format 3 keeps its series, step, signals and hashes."""

import json
from pathlib import Path

FILES = Path(__file__).parent / "format-3"
EXPECTED = json.loads((FILES / "expected.json").read_text(encoding="utf-8"))


def test_the_tape_keeps_its_facts_signals_and_hashes(command, assert_holds):
    found = command("tape", "info", FILES / "tape.parquet", "--json")
    assert_holds(found | {"first_market": found["markets"][0]}, EXPECTED)


def test_a_copy_that_pandas_saved_has_the_same_days(command):
    found = command("tape", "info", FILES / "saved-by-pandas.parquet", "--json")
    assert (found["day_hashes"], found["simulated"]) == (EXPECTED["day_hashes"], True)
