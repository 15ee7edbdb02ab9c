"""Whole backtests of real prices, as a builder runs them."""

import json
import os
import shlex

import pytest

from tests.support.command import zorlek, zorlek_process
from tests.support.once import ROOT
from tests.support.pages import CODE_BLOCK
from tests.zorlek.cli.backtests import TRADER


@pytest.mark.parametrize("name", ["hockey-20min", "bitcoin-8h", "bitcoin-depth-9min"])
def test_a_recording_gives_one_journal_sandboxed_or_not_compiled_or_not(recordings, tmp_path, name):
    (bot := tmp_path / "trader.py").write_text(TRADER)
    words = ("backtest", bot, "--tape", recordings / "tapes" / f"{name}.csv", "--json")
    # With a hash seed given, --in-process need not start Python a second time.
    pure = os.environ | {"ZORLEK_PURE_PYTHON": "1", "PYTHONHASHSEED": "0"}
    runs = [
        zorlek(*words, check=True),
        zorlek_process(*words, "--in-process", check=True),
        zorlek_process(*words, env=pure, check=True),
        zorlek_process(*words, "--in-process", env=pure, check=True),
    ]
    results = [json.loads(run.stdout) for run in runs]
    assert len({result["journal_hash"] for result in results}) == 1
    assert (results[0]["status"], results[0]["lost"]) == ("ok", 0)
    assert results[0]["fills"] > 10


def test_the_first_bot_guide_can_be_followed(tmp_path):
    for language, code in CODE_BLOCK.findall((ROOT / "docs/first-bot.md").read_text()):
        if language == "python":
            (tmp_path / "mybot/bot.py").write_text(code)
        elif "submit" not in code and "fetch" not in code:  # those need a site and a venue
            for line in code.splitlines():
                words = shlex.split(line.removeprefix("zorlek "))
                first_days = ["--to", "2026-01-05"] if words[0] in ("backtest", "sweep") else []
                result = zorlek(*words, *first_days, cwd=tmp_path)
                assert result.returncode == 0, f"{line}: {result.stdout}{result.stderr}"
    assert (tmp_path / "run.html").stat().st_size
