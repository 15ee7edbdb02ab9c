import pytest

from tests.submissions.checks.bots import BOT, accepted, refused

BASE = BOT.replace("Bot", "Base")
OTHER = BOT.replace("Bot", "Other")


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": BOT},
        {"main.py": f"{BASE}class Bot(Base): pass"},
        {"main.py": f"{BASE}class Middle(Base[int]): pass\nclass Bot(dict, Middle): pass"},
        {"main.py": f"{BASE}Alias = Base\nclass Bot(Alias): pass"},
        {
            "bot.py": "import abc\n" + BASE.replace("def", "@abc.abstractmethod\n    def"),
            "main.py": "from bot import Base\n" + BOT.replace("Bot", "Bot(Base)"),
        },
        {"base.py": BASE, "main.py": "from base import Base as B\nclass Bot(B): pass"},
        {"base.py": BASE, "main.py": "from base import *\nclass Bot(Base): pass"},
        {"base.py": BOT, "main.py": "from base import Bot\nclass Bot(Bot): pass"},
        {"lib/base.py": BASE, "main.py": "import lib.base\nclass Bot(lib.base.Base): pass"},
        {"lib/base.py": BASE, "main.py": "from lib import base as b\nclass Bot(b.Base): pass"},
        {
            "lib/__init__.py": "from .base import Base",
            "lib/base.py": BASE,
            "main.py": "from lib import Base\nclass Bot(Base): pass",
        },
        {"main.py": "def step(self, state): return []\nclass Bot:\n    on_tick = step"},
        {"main.py": BOT + BOT},
        {"main.py": f"{BOT}if __name__ == '__main__':\n    class Trial(Bot): pass"},
        {"main.py": BOT, "tests/test_it.py": "from main import Bot\nclass Spy(Bot): pass"},
        {"main.py": f"from typing import Protocol\n{BOT}{OTHER.replace('r:', 'r(Protocol):')}"},
        {
            "main.py": BOT,
            "a.py": "from b import X\nclass Y(X): pass",
            "b.py": "from a import Y as X",
        },
    ],
)
def test_the_entry_point_is_the_class_that_no_other_inherits_from(files):
    entry = accepted(files).entry
    assert (entry.file, entry.module, entry.name) == ("main.py", "main", "Bot")


def test_of_several_the_one_in_bot_py_is_taken():
    assert accepted({"bot.py": BOT, "a.py": OTHER, "old/bot.py": OTHER}).entry.name == "Bot"


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"a.py": BOT, "b.py": OTHER}, "Bot (a.py, line 1), Other (b.py, line 1)"),
        ({"bot.py": BOT + OTHER}, "Bot (bot.py, line 1), Other (bot.py, line 4)"),
    ],
)
def test_several_are_otherwise_named(files, names):
    assert names in refused(files).problems[0]


def test_a_bot_under_src_imports_its_neighbours_and_has_its_pins():
    files = {"README": "", "src/bot.py": BOT, "src/requirements.txt": "orjson==3.10.0"}
    package = accepted(files)
    assert (package.entry.paths, package.pins) == ((".", "src"), {"orjson": "3.10.0"})


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def on_tick(state): pass", "No class has an on_tick method"),
        (BOT.replace("def", "async def"), "bot.py, line 2: on_tick must be a plain method"),
        (f"{BOT}    def __init__(self, size): pass", "bot.py, line 4: Bot is built with no arg"),
        (f"{BOT}    def (", "bot.py, line 4: Python 3.11 finds a syntax error"),
    ],
)
def test_a_class_that_cannot_be_built_is_explained_once(source, problem):
    [found] = refused({"bot.py": source}).problems
    assert found.startswith(problem)
