"""The bots and commands in the manual work as they are written."""

import re

import pytest

from arena.trial import try_package
from submissions.checks.zips import zip_files
from submissions.similarity.source import compare
from tests.support.once import ROOT
from tests.support.pages import CODE_BLOCK

EXAMPLES = {
    f"{page.name}-{number}": code
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    for number, (language, code) in enumerate(CODE_BLOCK.findall(page.read_text()))
    if language == "python" and re.search(r"^class .*def on_tick", code, re.MULTILINE | re.DOTALL)
}


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.sandbox
def test_each_example_bot_passes_its_trial(name):
    verdict = try_package(zip_files({"bot.py": EXAMPLES[name]}))
    assert (verdict.status, verdict.problems, verdict.warnings) == ("ok", [], [])


@pytest.mark.parametrize("name", EXAMPLES)
def test_two_builders_who_paste_an_example_are_not_copies(name):
    bot = {"bot.py": EXAMPLES[name].encode()}
    assert compare(bot, bot)["similarity"] == 0
