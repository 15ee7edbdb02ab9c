import os
import random
import stat
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from submissions.checks.archive import MAX_UNPACKED_BYTES, MAX_ZIP_BYTES
from submissions.checks.inspection import Rejected, inspect
from submissions.checks.zips import pack, zip_files
from tests.submissions.checks.bots import BOT, accepted, raw_zip, refused
from zorlek.lib.errors import InputError

CLEAN = {"bot.py": BOT.encode(), "data/weights.json": b"[1]"}


@pytest.mark.parametrize(
    "members",
    [
        {"my bot/": "", "my bot/bot.py": BOT, "my bot/data/weights.json": "[1]"},
        {"a/b/bot.py": BOT, "a/b/data/weights.json": "[1]"},
        {"./bot.py": BOT, "./data/weights.json": "[1]"},
        {"w\\": "", "w\\bot.py": BOT, "w\\data\\weights.json": "[1]", "w\\Thumbs.db": ""},
        {
            "w/bot.py": BOT,
            "w/data/weights.json": "[1]",
            "__MACOSX/w/._bot.py": "\0",
            ".DS_Store": "",
        },
        CLEAN | {"__pycache__/bot.cpython-311.pyc": "", ".ipynb_checkpoints/bot-old.py": BOT},
        CLEAN | {f".git/objects/{number}": "" for number in range(300)},
        CLEAN | {"env/pyvenv.cfg": "", "env/lib/fast.so": "", "env/lib/other.py": BOT},
    ],
)
def test_zips_as_people_make_them_give_the_same_files(members):
    assert accepted(raw_zip(*members.items())).files == CLEAN


@pytest.mark.parametrize("line", ["from .signals import x", "from mybot.signals import x"])
def test_a_wrapper_stays_when_the_code_imports_it(line, tmp_path):
    files = {"__init__.py": "", "bot.py": f"{line}\n{BOT}", "signals.py": "x = 1"}
    files["requirements.txt"] = "orjson==3.10.0"
    (tmp_path / "mybot").mkdir()
    for name, text in files.items():
        (tmp_path / "mybot" / name).write_text(text)
    for data in (zip_files({f"mybot/{k}": v for k, v in files.items()}), pack(tmp_path / "mybot")):
        package = accepted(data)
        assert (package.entry.module, package.pins) == ("mybot.bot", {"orjson": "3.10.0"})


@pytest.mark.parametrize(
    ("name", "contents", "sentence"),
    [
        ("../evil.py", "", "leads outside"),
        ("a/../../evil.py", "", "leads outside"),
        ("..\\evil.py", "", "leads outside"),
        ("/etc/evil", "", "leads outside"),
        ("C:\\evil.py", "", "leads outside"),
        ("fast.pyc", "", "Compiled code"),
        ("fast.cpython-311-x86_64-linux-gnu.so", "", "Compiled code"),
        ("FAST.DLL", "", "Compiled code"),
        ("weights.bin", b"\x7fELF\2", "Compiled code"),
        ("x" * 300, "", "too long"),
        ("red\x1b[31m", "", "red\\x1b[31m: This name has a control character"),
        ("./bot.py", BOT, "twice"),
        ("bot.py/inside", "", "twice"),
    ],
)
def test_a_bad_member_is_named(name, contents, sentence):
    [problem] = refused(raw_zip(("bot.py", BOT), (name, contents))).problems
    assert sentence in problem


def test_links_are_refused_in_zips_and_folders(tmp_path):
    link = zipfile.ZipInfo("data")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "data").symlink_to("bot.py")
    for data in (raw_zip(("bot.py", BOT), (link, "bot.py")), pack(tmp_path)):
        assert refused(data).problems[0].startswith("data: Links are not allowed")


def test_each_limit_is_exact():
    def with_files(count):
        return {"bot.py": BOT} | {f"{number}.txt": "" for number in range(count - 1)}

    def unpacking_to(size):
        return {"bot.py": BOT, "zeros": bytes(size - len(BOT))}

    def zip_of(size):
        empty = raw_zip(("bot.py", BOT), ("pad", ""), method=zipfile.ZIP_STORED)
        return raw_zip(
            ("bot.py", BOT), ("pad", bytes(size - len(empty))), method=zipfile.ZIP_STORED
        )

    for make, limit, sentence in (
        (with_files, 200, "more than 200 files"),
        (unpacking_to, MAX_UNPACKED_BYTES, "more than 10 MB. Its largest file is zeros"),
        (zip_of, MAX_ZIP_BYTES, "larger than 1 MB"),
    ):
        accepted(make(limit))
        assert sentence in refused(make(limit + 1)).problems[0]


def test_a_header_that_understates_a_file_does_not_get_it_unpacked():
    size = 30_000_000
    data = raw_zip(("bot.py", BOT), ("bomb", bytes(size)))
    data = data.replace(struct.pack("<I", size), struct.pack("<I", 10))
    tracemalloc.start()
    problems = refused(data).problems
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert problems == ["bomb: This file is damaged. Make the zip again."]
    assert peak < MAX_UNPACKED_BYTES


@pytest.mark.parametrize(
    ("data", "sentence"),
    [
        (b"", "not a zip"),
        (BOT.encode(), "not a zip"),
        (zip_files(CLEAN)[:-30], "cut short"),
        (raw_zip(), "empty"),
        (raw_zip(("bot.py", BOT), method=zipfile.ZIP_BZIP2), "Deflate"),
        (raw_zip(("bot.zip", zip_files(CLEAN))), "No class has an on_tick"),
    ],
    ids=range(6),
)
def test_what_cannot_be_opened_gets_one_plain_sentence(data, sentence):
    [problem] = refused(data).problems
    assert sentence in problem


def test_damage_anywhere_in_a_zip_is_a_refusal_and_never_a_crash():
    whole, luck, refusals = (
        zip_files(CLEAN | {"requirements.txt": "numpy==2.2.6"}),
        random.Random(1),
        0,
    )
    for _ in range(2000):
        data = bytearray(whole)
        for _ in range(luck.randint(1, 4)):
            data[luck.randrange(len(data))] = luck.choice([0, 1, 255, luck.randrange(256)])
        try:
            inspect(bytes(data))
        except Rejected:
            refusals += 1
    assert refusals > 1000


@given(st.lists(st.text("ab./\\: ", min_size=1, max_size=8), max_size=5, unique=True))
def test_an_accepted_package_unpacks_inside_its_folder(tmp_path_factory, names):
    with suppress(Rejected):
        package = accepted(raw_zip(("bot.py", BOT), *((name, "") for name in names)))
        folder = tmp_path_factory.mktemp("package")
        package.write_to(folder)
        written = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}
        assert written == set(package.files)


def test_a_folder_packs_to_the_same_bytes_whatever_its_name_dates_and_litter(tmp_path):
    for name in ("one", "two"):
        accepted(CLEAN).write_to(tmp_path / name)
    os.utime(tmp_path / "two/bot.py", (0, 0))
    (tmp_path / "two/env").mkdir()
    (tmp_path / "two/env/pyvenv.cfg").touch()
    (tmp_path / "two/.DS_Store").touch()
    assert pack(tmp_path / "one") == pack(tmp_path / "two") == zip_files(CLEAN)


def test_a_lone_file_is_a_package_and_a_missing_one_is_bad_input(tmp_path):
    (tmp_path / "idea.py").write_text(BOT)
    assert accepted(pack(tmp_path / "idea.py")).entry.module == "idea"
    with pytest.raises(InputError, match=r"Cannot read .*gone\.zip: No such file"):
        pack(tmp_path / "gone.zip")


def test_a_huge_folder_is_refused_unread(tmp_path):
    with (tmp_path / "tape.parquet").open("wb") as file:
        file.truncate(10**11)
    with pytest.raises(Rejected, match=r"largest file is tape\.parquet"):
        pack(tmp_path)
