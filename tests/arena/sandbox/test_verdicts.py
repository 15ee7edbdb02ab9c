"""Each file in bots/ states its verdict, and marks the line to blame with `# here`."""

import re
from pathlib import Path

import pytest

from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.arena.sandbox.playing import play, sandboxed

BOTS = sorted(Path(__file__).with_name("bots").glob("*.py"))


@pytest.mark.parametrize("path", BOTS, ids=lambda path: path.stem)
def test_a_bot_gets_the_verdict_it_states(path, targets):
    source = path.read_text()
    stated = dict(re.findall(r"^(Verdict|Timeout): (.+)$", source, re.M))
    package = load(zip_files({"bot.py": source, "targets.py": targets.module}))
    bot = sandboxed(package, stated.get("Timeout", 30))

    summary = play(bot)

    assert targets.are_untouched()
    if stated["Verdict"] == "ok":
        assert (summary.status, summary.lost) == ("finished", 0), bot.log
        return
    reason, _, sentence = stated["Verdict"].partition(": ")
    marked = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith("# here")]
    sentence += f" at bot.py, line {marked[0]}." if marked else "."
    assert summary.reason == reason, bot.log
    assert summary.sentence.endswith(sentence), bot.log
