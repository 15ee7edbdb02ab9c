"""A backup folder. Stored files never change, so all its snapshots share one copy of each.

store/...
snapshots/20260105T140000Z/{manifest.json, database, secret-key}
"""

import fcntl
import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from zorlek.lib.errors import InputError, Refused
from zorlek.lib.store import flush

FORMAT = 1
STORE, SNAPSHOTS = "store", "snapshots"
MANIFEST, DATABASE, SECRET_KEY = "manifest.json", "database", "secret-key"


class Manifest(NamedTuple):
    vendor: str
    database_sha256: str
    files: list[str]
    damaged: list[str]  # named by the database, but missing from the store or changed in it

    def write(self, snapshot: Path) -> None:
        (snapshot / MANIFEST).write_text(json.dumps({"format": FORMAT, **self._asdict()}, indent=0))

    @classmethod
    def read(cls, snapshot: Path) -> "Manifest":
        try:
            fields = json.loads((snapshot / MANIFEST).read_bytes())
            if fields["format"] != FORMAT:
                raise InputError(f"{snapshot} was written by a newer release of Zorlek.")
            manifest = cls(*(fields[name] for name in cls._fields))
            if any(p.is_absolute() or ".." in p.parts for p in map(PurePosixPath, manifest.files)):
                raise ValueError("it names a file outside the store")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"The manifest of {snapshot} cannot be read: {error}") from error
        return manifest


def snapshots(folder: Path) -> list[Path]:
    """The finished ones, oldest first."""
    return sorted(manifest.parent for manifest in folder.glob(f"{SNAPSHOTS}/[0-9]*/{MANIFEST}"))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"Another backup is writing to {folder}.") from None
        yield


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_intact(path: Path) -> bool:
    """Whether a stored file's content matches the hash that its name begins with."""
    try:
        return path.name.startswith(sha256_of(path))
    except FileNotFoundError:
        return False


def copy_stored(name: str, source: Path, target: Path) -> bool:
    """Copy it whole or not at all. False if the source lacks it or has it damaged."""
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target, prefix=".part-") as scratch:
        part = Path(scratch, PurePosixPath(name).name)
        try:
            shutil.copyfile(source / name, part)
        except FileNotFoundError:
            return False
        if not is_intact(part):
            return False
        flush(part)
        part.replace(target / name)
    return True
