"""The tape, capture and bundles that f563b02 wrote give what they gave then."""

import csv
import json
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "f563b02"
EXPECTED = json.loads((FILES / "expected.json").read_text())


def test_the_tape_keeps_its_markets_and_hashes(command, assert_holds):
    assert_holds(command("tape", "info", FILES / "tape.parquet", "--json"), EXPECTED["tape"])


def test_the_capture_imports_to_the_same_tape(command, assert_holds, tmp_path):
    command("tape", "import", FILES / "capture.jsonl.gz", "--out", tmp_path / "tape.parquet")
    assert_holds(command("tape", "info", tmp_path / "tape.parquet", "--json"), EXPECTED["capture"])


@pytest.mark.parametrize(("name", "bot"), [("tournament", "trader"), ("desk", "negotiator")])
def test_a_runs_bundle_verifies_with_its_bot_and_its_seasons_hashes(
    command, assert_holds, name, bot
):
    options = ("--bot", FILES / "bots" / f"{bot}.py", "--hashes", FILES / f"{name}-hashes.json")
    # The trader of the bundle unpacked a Market. This one reads the same fields by name.
    expected = EXPECTED[name] | {"same_package": bot != "trader"}
    assert_holds(command("verify", FILES / f"{name}.zip", *options, "--json"), expected)


def test_the_chain_bundle_verifies(command, assert_holds):
    assert_holds(command("verify", FILES / "chain.zip", "--json"), EXPECTED["chain"])


def test_a_new_backtest_of_the_old_bot_gives_the_same_fills(command, assert_holds, tmp_path):
    options = ("--tape", FILES / "tape.parquet", "--fills", tmp_path / "fills.csv")
    command("backtest", FILES / "bots" / "trader.py", *options)
    found, expected = (
        list(csv.DictReader((folder / "fills.csv").read_text("utf-8-sig").splitlines()))
        for folder in (tmp_path, FILES)
    )
    assert len(expected) == EXPECTED["tournament"]["fills"]
    assert_holds(found, expected)
