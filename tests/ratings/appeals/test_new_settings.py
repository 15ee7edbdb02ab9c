"""The released bundles under a copy of this code whose `Rules` has really gained a setting."""

import json
import shutil
from pathlib import Path

import pytest

import seasons
from tests.support.command import zorlek_process

RELEASED = Path(__file__).parents[2] / "released" / "f563b02"
LAST_SETTING = "    network: str = _choice("
NEW_SETTING = '    novelty: int = _number("2", "0", "9", "A later setting", 0)\n'


@pytest.fixture
def verify(tmp_path):
    copy = shutil.copytree(Path(seasons.__file__).parent, tmp_path / "seasons")
    source = (copy / "rules.py").read_text()
    assert source.count(LAST_SETTING) == 1
    (copy / "rules.py").write_text(source.replace(LAST_SETTING, NEW_SETTING + LAST_SETTING))

    def against(more_rules, *options):
        hashes = json.loads((RELEASED / "desk-hashes.json").read_text())
        hashes["rules"] |= more_rules
        (tmp_path / "hashes.json").write_text(json.dumps(hashes))
        arguments = (RELEASED / "desk.zip", "--hashes", "hashes.json", "--json", *options)
        # The working directory comes first on the path, so the copy is what is imported.
        return json.loads(zorlek_process("verify", *arguments, cwd=tmp_path).stdout)

    return against


@pytest.mark.parametrize("published", [{}, {"novelty": 2}])
def test_an_unnamed_setting_has_its_default_and_the_bot_is_shown_what_it_was(verify, published):
    report = verify(published, "--bot", RELEASED / "bots" / "negotiator.py")
    assert (report["problems"], report["bot_rerun"]) == ([], True)
    assert "rules" in report["published"]


def test_another_value_is_still_a_difference(verify):
    assert verify({"novelty": 3})["problems"] == [
        "The bundle and the published hashes disagree on the rules."
    ]
