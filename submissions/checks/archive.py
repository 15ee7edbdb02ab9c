"""Opens an uploaded zip in memory, within the limits.

It skips files that editors, archivers and Python leave behind, and strips an enclosing folder.
"""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

from submissions.checks.problems import Problem, Rejected

MAX_ZIP_BYTES = 1024 * 1024
MAX_UNPACKED_BYTES = 10 * 1024 * 1024
MAX_FILES = 200
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024

_COMPILED_NAME = re.compile(r"\.(py[cod]|so(\.\d+)*|dll|dylib|exe|whl|egg)$", re.IGNORECASE)
_ELF = b"\x7fELF"
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
# The other methods cannot be unpacked a bounded piece at a time.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)

VENV_MARKER = "pyvenv.cfg"
JUNK_NAMES = frozenset(
    {
        ".ds_store",
        ".git",
        ".hg",
        ".hypothesis",
        ".idea",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        ".svn",
        ".venv",
        ".vscode",
        "__macosx",
        "__pycache__",
        "desktop.ini",
        "icon\r",
        "thumbs.db",
    }
)


def unpack(data: bytes) -> tuple[dict[str, bytes], list[Problem]]:
    """The usable files and what is wrong with the others. `Rejected` if none can be read."""
    if len(data) > MAX_ZIP_BYTES:
        raise _rejected(f"The zip is larger than 1 MB ({MAX_ZIP_BYTES:,} bytes).")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise _rejected("The file is not a zip, or it is damaged or cut short.") from None
    with archive:
        members, problems = _members(archive)
        if excess := over_limits({path: member.file_size for path, member in members.items()}):
            raise Rejected(problems + excess)
        files = {}
        for path, member in members.items():
            try:
                files[path] = _read(archive, member)
            except _Unusable as error:
                problems.append(Problem(path, 0, str(error)))
    if not files:
        raise Rejected(problems or [Problem("", 0, "The package is empty.")])
    return unwrapped(dict(sorted(_normalise_names(files).items()))), problems


def over_limits(sizes: Mapping[str, int]) -> list[Problem]:
    problems = []
    if len(sizes) > MAX_FILES:
        problems.append(Problem("", 0, f"The package has more than {MAX_FILES} files."))
    if sum(sizes.values()) > MAX_UNPACKED_BYTES:
        path = max(sizes, key=sizes.__getitem__)
        text = f"The package unpacks to more than 10 MB. Its largest file is {path}"
        problems.append(Problem("", 0, f"{text}, at {sizes[path]:,} bytes."))
    return problems


class _Unusable(Exception):
    pass


def _members(archive: zipfile.ZipFile) -> tuple[dict[str, zipfile.ZipInfo], list[Problem]]:
    members: dict[str, zipfile.ZipInfo] = {}
    problems, repeated = [], set()
    for member in archive.infolist():
        name = _name(member).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"/.|[A-Za-z]:", name):
            problems.append(Problem(name, 0, "This path leads outside the package."))
        elif parts and not name.endswith("/"):
            path = "/".join(parts)
            if path in members:
                repeated.add(path)
            members[path] = member
    members = {path: members[path] for path in without_junk(members)}
    if len(members) <= MAX_FILES:
        repeated |= {a for a in members for b in members if b.startswith(f"{a}/")}
    problems += [Problem(p, 0, "The zip holds this name twice.") for p in repeated & members.keys()]
    return members, problems


def _name(member: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8 without saying so, and zipfile then reads them as cp437."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _normalise_names(files: dict[str, bytes]) -> dict[str, bytes]:
    """A Mac stores an accent apart from its letter, and opens a name in either form. Linux won't.

    Names are composed, as keyboards type them, unless the source has only the other form.
    """
    if all(map(str.isascii, files)):
        return files
    source = b"".join(data for path, data in files.items() if path.endswith(".py"))

    @cache
    def spelt(word: str) -> str:
        forms = unicodedata.normalize("NFC", word), word, unicodedata.normalize("NFD", word)
        if word.isascii() or len(set(forms)) == 1:
            return word
        return next((form for form in forms if form.encode() in source), forms[0])

    def name(part: str) -> str:
        if part.endswith(".py"):  # Python composes the names in an import statement
            return unicodedata.normalize("NFC", part)
        stem, dot, suffix = part.partition(".")
        return spelt(stem) + dot + spelt(suffix)

    renamed = {"/".join(map(name, path.split("/"))): data for path, data in files.items()}
    folders = {str(folder) for path in renamed for folder in PurePosixPath(path).parents}
    return renamed if len(renamed) == len(files) and folders.isdisjoint(renamed) else files


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name = _name(member)
    longest = max(map(len, re.split(rb"[/\\]", name.encode())))
    if longest > MAX_NAME_BYTES or len(name.encode()) > MAX_PATH_BYTES:
        raise _Unusable("This name is too long.")
    if re.search(r"[\x00-\x1f\x7f]", name):
        raise _Unusable("This name has a control character in it.")
    if stat.S_IFMT(member.external_attr >> 16) == stat.S_IFLNK:
        raise _Unusable("Links are not allowed. Put the file itself in the package.")
    if member.flag_bits & _ENCRYPTED:
        raise _Unusable("This file is encrypted. Make the zip without a password.")
    if member.compress_type not in _METHODS:
        raise _Unusable("This file is not compressed with Deflate, the usual method for zips.")
    try:
        with archive.open(member) as file:
            # Asking for the declared size bounds memory even where the header lies.
            data = file.read(member.file_size + 1)
    except _DAMAGE:
        raise _Unusable("This file is damaged. Make the zip again.") from None
    if _COMPILED_NAME.search(name) or data.startswith(_ELF):
        raise _Unusable("Compiled code is not allowed. Send Python source.")
    return data


def _rejected(text: str) -> Rejected:
    return Rejected([Problem("", 0, text)])


def is_junk(name: str) -> bool:
    """Judges one file or folder by its own name."""
    return name.lower() in JUNK_NAMES or name.startswith("._")


def without_junk(paths: Iterable[str]) -> list[str]:
    kept = [path for path in paths if not any(map(is_junk, path.split("/")))]
    venvs = tuple(p.removesuffix(VENV_MARKER) for p in kept if p.endswith(f"/{VENV_MARKER}"))
    return [path for path in kept if not path.startswith(venvs)]


def unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    while len(tops := {path.partition("/")[0] for path in files}) == 1:
        inside = {path.partition("/")[2]: data for path, data in files.items()}
        if "" in inside or imports_itself(tops.pop(), inside):
            break
        files = inside
    return files


def imports_itself(folder: str, files: Mapping[str, bytes]) -> bool:
    """Whether the code inside needs `folder` around it, as a Python package does."""
    shadowed = any(path == f"{folder}.py" or path.startswith(f"{folder}/") for path in files)
    by_name = re.compile(rb"^(from|import) +%s[ .\r\n]" % re.escape(folder.encode()), re.MULTILINE)
    relative = re.compile(rb"^from +\.", re.MULTILINE)
    return any(
        ("/" not in path and relative.search(data))
        or (not shadowed and "__init__.py" in files and by_name.search(data))
        for path, data in files.items()
        if path.endswith(".py")
    )
