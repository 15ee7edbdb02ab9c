"""Each kind of bundle that badfa93 wrote verifies, and gives what it gave then."""

import json
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "badfa93"
EXPECTED = json.loads((FILES / "expected.json").read_text())["bundles"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_bundle_verifies(command, assert_holds, name):
    # How the rules are described depends on today's presets.
    expected = {key: value for key, value in EXPECTED[name].items() if key != "preset"}
    assert_holds(command("verify", FILES / f"{name}.zip", "--json"), expected)
