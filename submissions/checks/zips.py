"""A bot on disk as the zip that would be uploaded. The same files give the same bytes."""

import io
import stat
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from submissions.checks.archive import (
    MAX_FILES,
    MAX_ZIP_BYTES,
    VENV_MARKER,
    imports_itself,
    is_junk,
    over_limits,
)
from submissions.checks.problems import Rejected
from zorlek.lib.errors import InputError

_UNIX = 3


def pack(path: Path) -> bytes:
    """`path` is a zip, a folder or a `.py` file."""
    try:
        if path.is_dir():
            return _pack_folder(path)
        if path.suffix.lower() == ".py":
            return zip_files(_read({f"{path.stem}.py": path.resolve()}))
        with path.open("rb") as file:
            return file.read(MAX_ZIP_BYTES + 1)  # enough for the checks to see that it is too large
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def zip_files(files: Mapping[str, bytes | str], links: frozenset[str] = frozenset()) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name.encode(errors="replace").decode())
            member.create_system = _UNIX
            member.external_attr = ((stat.S_IFLNK if name in links else stat.S_IFREG) | 0o644) << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED, compresslevel=9)
    return buffer.getvalue()


def _pack_folder(folder: Path) -> bytes:
    found = islice(_walk(folder), MAX_FILES + 1)
    paths = {path.relative_to(folder).as_posix(): path for path in found}
    files = _read(paths)
    name = folder.resolve().name
    prefix = f"{name}/" if imports_itself(name, files) else ""
    # Links are packed as links, so that the checks list them beside every other problem.
    links = frozenset(prefix + inside for inside, path in paths.items() if path.is_symlink())
    return zip_files({prefix + inside: data for inside, data in files.items()}, links)


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_junk(path.name) or (path / VENV_MARKER).exists():
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            yield from _walk(path)


def _read(paths: Mapping[str, Path]) -> dict[str, bytes]:
    if excess := over_limits({name: path.lstat().st_size for name, path in paths.items()}):
        raise Rejected(excess)
    return {name: b"" if path.is_symlink() else path.read_bytes() for name, path in paths.items()}
