import textwrap

import pytest

from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.submissions.checks.bots import BOT, accepted, refused


def on_tick(body):
    return BOT.replace("        return []\n", textwrap.indent(body, " " * 8))


@pytest.mark.parametrize(
    "source",
    [
        "import socket, subprocess, os.path, asyncio, __future__, xml.dom",
        "import zorlek\nimport zorlek.sdk.orders\nfrom zorlek import sdk",
        "import helpers, lib.maths\nfrom lib import maths",
        "import sys\nsys.path.append('lib')\nimport maths",
        "import numpy.linalg, sklearn, scipy, joblib, threadpoolctl",
        "try:\n    import orjson\nexcept ImportError:\n    orjson = None",
        "import typing\nif typing.TYPE_CHECKING:\n    import torch",
        "if __name__ == '__main__':\n    import matplotlib, subprocess\n    subprocess.run('ls')",
        "def main():\n    import matplotlib\nif __name__ == '__main__':\n    main()",
        "def plot():\n    import matplotlib",
        "class Plotter:\n    def __init__(self):\n        import matplotlib",
        "import socket, asyncio\nsocket.socketpair()\nasyncio.run(asyncio.sleep(0))",
        "open('/dev/null', 'w'), open('/tmp/x', 'a'), open('x', 'w'), open('/etc/passwd')",
        "import socket\ns = socket.create_server(A)\nsocket.create_connection(A)",
        "def system(x): pass\nsystem('import requests')  # os.system",
        "import subprocess\ndef f(subprocess): subprocess.run()\nf(None)",
        "x = '\\d'",
    ],
)
def test_honest_code_passes_without_a_word(source):
    files = {
        "bot.py": f"{source}\n{BOT}",
        "helpers.py": "",
        "lib/maths.py": "",
        "train.py": "import torch, requests",
        "tests/test_bot.py": "import pytest",
        "requirements.txt": "scikit-learn==1.5.2",
    }
    assert accepted(files).warnings == ()


@pytest.mark.parametrize(
    "source",
    [
        BOT + "try:\n    import tomllib\nexcept ImportError:\n    import tomli",
        BOT + "import sys\nif sys.platform == 'win32':\n    import colorama",
        on_tick("self.model.fit()") + "\ndef fit():\n    import xgboost",
        on_tick("train = 1\nprint(train)") + "\ndef train():\n    import xgboost",
        on_tick("if DEBUG:\n    import matplotlib"),
        on_tick("if self.mode == 'plot':\n    import matplotlib"),
        on_tick("if not self.plotting:\n    return []\nimport matplotlib"),
        on_tick("if self.verbose:\n    plot()") + "\ndef plot():\n    import matplotlib",
        on_tick("self.verbose and plot()") + "\ndef plot():\n    import matplotlib",
    ],
)
def test_a_line_that_may_never_run_only_warns(source):
    [warning] = accepted({"bot.py": source}).warnings
    assert warning.endswith("If this line ever runs, the bot is disqualified.")


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("import requests", "imports requests, which is not on the allow-list"),
        ("from torch.nn import Linear", "imports torch"),
        ("import django", "imports django"),
        ("import pytz", "imports pytz"),
        ("from zorlek import settings", "only zorlek.sdk"),
        ("__import__('requests')", "imports requests"),
        ("import importlib; importlib.import_module('requests')", "imports requests"),
        ("if state.ts > 5: import requests", "imports requests"),
        ("try: import ujson\nexcept ImportError: pass", "imports ujson"),
        ("import subprocess as s; s.run(['true'])", "subprocess with subprocess.run"),
        ("from os import system; system('true')", "subprocess with os.system"),
        ("import socket; socket.create_connection(self.peer)", "network connection"),
        ("from urllib import request; request.urlopen(self.url)", "network connection"),
        ("open('/tmp/../var/x', mode='w')", "writes to a file outside /tmp"),
    ],
)
def test_a_breakout_that_the_source_shows_is_caught_at_upload(body, sentence):
    refusal = refused({"bot.py": on_tick(body)})
    assert (refusal.status, refusal.reason) == ("disqualified", "sandbox_breakout")
    [problem] = refusal.problems
    assert problem.startswith("bot.py, line 3: ")
    assert sentence in problem


def test_a_breakout_is_followed_through_the_packages_own_modules():
    files = {
        "bot.py": on_tick("from lib import feeds\nfeeds.fetch()"),
        "lib/feeds.py": "from .web import get\ndef fetch():\n    get()",
        "lib/web.py": "def get():\n    import requests",
    }
    assert refused(files).problems[0].startswith("lib/web.py, line 2: ")


def test_an_allowed_package_without_its_pin_is_a_mistake_and_no_breakout():
    refusal = refused({"bot.py": f"import sklearn\n{BOT}"})
    assert (refusal.status, refusal.reason) == ("rejected", "invalid_package")
    assert "does not pin scikit-learn" in refusal.problems[0]


def test_all_problems_are_listed_at_once_with_file_and_line():
    files = {
        "bot.py": f"import numpy\nimport requests, broken\n{BOT}",
        "broken.py": "x = 1\nreturn x",
        "fast.so": "",
        "requirements.txt": "numpy>=2\n-e .",
    }
    refusal = refused(files)
    assert refusal.reason == "invalid_package"
    assert [problem.partition(": ")[0] for problem in refusal.problems] == [
        "bot.py, line 2",
        "broken.py, line 2",
        "fast.so",
        "requirements.txt, line 1",
        "requirements.txt, line 2",
    ]


def test_a_flood_of_problems_is_cut_short():
    problems = refused({"bot.py": BOT, "requirements.txt": "-e\n" * 500}).problems
    assert problems[100:] == ["There are 400 more."]


def test_source_is_read_as_python_reads_it():
    text = f"# café\n{BOT}"
    for data in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        f"# coding: latin-1\n{text}".encode("latin-1"),
    ):
        assert accepted({"bot.py": data}).entry.name == "Bot"
    for data in (text.encode("utf-16"), f"x = 'é'\n{BOT}".encode("latin-1")):
        assert "as UTF-8" in refused({"bot.py": data}).problems[0]


@pytest.mark.parametrize(
    "line",
    ["x = " + "1 + " * 50_000 + "1", "x = " + "(" * 500, "x = " + "-" * 50_000 + "1"],
    ids=len,
)
def test_source_too_deep_to_compile_is_a_problem_and_no_crash(line):
    assert refused({"bot.py": BOT + line}).problems[0].startswith("bot.py")


def test_source_too_long_for_a_bots_memory_is_refused_unparsed(monkeypatch):
    monkeypatch.setattr("submissions.checks.sources.MAX_TOKENS", 1000)
    accepted({"bot.py": BOT + "# a comment\n" * 2000 + f"x = '{'0,' * 2000}'"})
    for line in (f"x = [{'0,' * 600}]", f"x = f'{{[{'0,' * 600}]}}'"):
        assert "Keep model weights in a data file" in refused({"bot.py": BOT + line}).problems[0]


def test_data_over_16_kb_is_accepted_with_a_warning():
    files = {
        "bot.py": f"{BOT}WEIGHTS = [{'0.125, ' * 3000}]\nSMALL = '{'x' * 16_000}'",
        "long.py": "x = 1\n" * 4000,
        "model.pkl": bytes(16_385),
        "small.pkl": bytes(16_384),
    }
    places = [warning.partition(" is over")[0] for warning in accepted(files).warnings]
    assert places == ["bot.py, line 4: This literal", "model.pkl: This data file"]


def test_an_accepted_version_loads_whatever_the_checks_would_say_today():
    assert load(zip_files({"bot.py": f"import requests\n{BOT}"})).entry.name == "Bot"
