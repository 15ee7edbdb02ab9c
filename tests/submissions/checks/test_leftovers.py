"""What a builder's tools leave in a package does not reject it."""

import unicodedata

import pytest

from submissions.checks.package import load
from submissions.checks.zips import zip_files
from tests.submissions.checks.bots import BOT, accepted, raw_zip, refused

EXPERIMENT = "from bot import Bot\nclass Experiment(Bot):\n    pass\n"
NOTEBOOK = f"%matplotlib inline\n{BOT}"
COMPOSED = "paramètres.json"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


@pytest.mark.parametrize("folder", ["", "src/"])
def test_a_subclass_beside_the_bot_does_not_run(folder):
    package = accepted({"README": "", f"{folder}bot.py": BOT, f"{folder}experiment.py": EXPERIMENT})
    assert (str(package.entry), package.warnings) == (f"Bot ({folder}bot.py, line 1)", ())


def test_a_base_class_beside_the_bot_does_not_run():
    files = {"base.py": BOT, "bot.py": EXPERIMENT.replace("from bot", "from base")}
    assert accepted(files).entry.name == "Experiment"


@pytest.mark.parametrize(
    ("recorded", "name"),
    [
        ("Experiment (experiment.py, line 2)", "Experiment"),
        ("Experiment (experiment.py, line 9)", "Experiment"),
        ("", "Experiment"),
        ("Bot (bot.py, line 1)", "Bot"),
        ("Renamed (bot.py, line 1)", "Bot"),
    ],
)
def test_a_stored_package_keeps_its_class(recorded, name):
    data = zip_files({"bot.py": BOT, "experiment.py": EXPERIMENT})
    assert load(data, recorded).entry.name == name


def test_a_refusal_names_the_entry_class():
    assert refused({"bot.py": f"import requests\n{BOT}"}).entry == "Bot (bot.py, line 2)"


@pytest.mark.parametrize("text", [NOTEBOOK, "print 'old'", "x = 1".encode("utf-16")])
def test_an_unused_file_that_is_not_python_only_warns(text):
    [warning] = accepted({"bot.py": BOT, "explore.py": text}).warnings
    assert warning.startswith("explore.py, line 1: ")
    assert warning.endswith("The bot does not import it, so it is ignored.")


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": f"import explore\n{BOT}", "explore.py": NOTEBOOK},
        {"bot.py": f"from lib import a\n{BOT}", "lib/a.py": "", "lib/__init__.py": "%"},
        {"bot.py": "%", "old.py": BOT},
        {"base.py": BOT, "mine.py": "class Mine(Bot)\n"},
        {"one.py": BOT, "two.py": NOTEBOOK},
    ],
)
def test_one_that_the_bot_needs_or_that_may_be_the_bot_still_rejects(files):
    [problem] = refused(files).problems
    assert "syntax error" in problem


def test_a_large_file_that_is_not_python_is_screened_as_data():
    warnings = accepted({"bot.py": BOT, "prices.py": "% 0.5\n" * 5_000}).warnings
    assert "This data file is over 16 KB" in warnings[0]


def mac_zip(name, source):
    """Its names are UTF-8, with no flag to say so."""
    stand_in = "x" * len(name.encode())
    return raw_zip(("bot.py", source), (stand_in, "{}")).replace(stand_in.encode(), name.encode())


@pytest.mark.parametrize("stored", [COMPOSED, DECOMPOSED])
@pytest.mark.parametrize("typed", [COMPOSED, DECOMPOSED])
def test_an_accented_name_opens_as_the_source_spells_it(stored, typed):
    source = f"open('{typed}')\n{BOT}"
    assert typed in accepted(mac_zip(stored, source)).files
    assert typed in accepted({"bot.py": source, stored: "{}"}).files


def test_two_names_that_differ_only_in_form_are_both_kept():
    assert len(accepted({"bot.py": BOT, COMPOSED: "1", DECOMPOSED: "2"}).files) == 3


def test_packaging_tools_in_a_freeze_are_ignored_with_a_note():
    freeze = (
        "numpy==2.2.6\npip==24.0\npkg_resources==0.0.0\nsetuptools==69.0.3\nwheel @ file:///w\n"
    )
    package = accepted({"bot.py": BOT, "requirements.txt": freeze})
    assert package.pins == {"numpy": "2.2.6"}
    assert (
        package.warnings[0]
        == "requirements.txt, line 2: pip is a packaging tool, so it is ignored."
    )
    assert len(package.warnings) == 4


@pytest.mark.parametrize(
    "text",
    [
        "numpy==2.2.6 \\\n    --hash=sha256:{0} \\\n    --hash=sha256:{0}\n    # via bot\n",
        'numpy==2.2.6 ; python_version >= "3.11" \\\r\n  --hash=sha256:{0}',
        "numpy==2.2.6 --hash=sha256:{0} --hash sha256:{0}",
        "numpy==2.2.6" + " \\\n    --hash=sha256:{0}" * 900,
    ],
    ids=["uv", "poetry", "one line", "many"],
)
def test_pins_may_carry_hashes(text):
    package = accepted({"bot.py": BOT, "requirements.txt": text.format("a1" * 32)})
    assert package.pins == {"numpy": "2.2.6"}
