"""The bots and commands in the manual work as they are written."""

import re
import shlex
from pathlib import Path

import pytest

from arena.trial import try_package
from submissions.checks.zips import zip_files
from submissions.similarity.source import compare
from tests.support.command import zorlek

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    for number, (language, code) in enumerate(BLOCK.findall(page.read_text()))
    if language == "python" and re.search(r"^class .*def on_tick", code, re.MULTILINE | re.DOTALL)
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_bot_passes_its_trial(name):
    verdict = try_package(zip_files({"bot.py": EXAMPLES[name]}))
    assert (verdict.status, verdict.problems, verdict.warnings) == ("ok", [], [])


@pytest.mark.parametrize("name", EXAMPLES)
def test_two_builders_who_paste_an_example_are_not_copies(name):
    bot = {"bot.py": EXAMPLES[name].encode()}
    assert compare(bot, bot)["similarity"] == 0


def test_the_first_bot_guide_can_be_followed(tmp_path):
    for language, code in BLOCK.findall((ROOT / "docs/first-bot.md").read_text()):
        if language == "python":
            (tmp_path / "mybot/bot.py").write_text(code)
        elif "submit" not in code and "fetch" not in code:  # those need a site and a venue
            for line in code.splitlines():
                result = zorlek(*shlex.split(line.removeprefix("zorlek ")), cwd=tmp_path)
                assert result.returncode == 0, f"{line}: {result.stdout}{result.stderr}"
    assert (tmp_path / "run.html").stat().st_size
