"""Immutable files named by their SHA-256, so that machines need only share the store."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from zorlek.lib.errors import PlatformError


class WholeFileStorage(FileSystemStorage):
    """Writes atomically, so that a writer that dies never leaves a partial file."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        target = Path(self.path(name))
        # The root is never created here, or an unmounted store would go unnoticed.
        for folder in reversed(PurePosixPath(name).parents[:-1]):
            Path(self.path(str(folder))).mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, prefix=".part-") as part:
            part.writelines(content.chunks())
            part.flush()
            os.fsync(part.fileno())
            # Link and do not rename, so that the temporary file is always removed on exit.
            try:
                os.link(part.name, target)
            except FileExistsError:
                return name
        flush(target.parent)
        return name


def put(folder: str, data: bytes, suffix: str) -> str:
    """Store `data` and return its name. Storing the same bytes again changes nothing."""
    digest = hashlib.sha256(data).hexdigest()
    name = f"{folder}/{digest[:2]}/{digest}{suffix}"
    try:
        if not default_storage.exists(name):
            default_storage.save(name, ContentFile(data))
    except OSError as error:
        raise PlatformError(f"The store could not write {name}: {error}") from error
    return name


def put_pieces(folder: str, pieces: Iterable[bytes], suffix: str) -> str:
    return put_file(folder, lambda file: file.writelines(pieces), suffix)


def put_file(folder: str, write: Callable[[IO[bytes]], object], suffix: str) -> str:
    """Like `put`, for more than should be held in memory. `write` fills a temporary file."""
    try:
        with tempfile.TemporaryFile() as file:
            write(file)
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return default_storage.save(f"{folder}/{digest[:2]}/{digest}{suffix}", File(file))
    except OSError as error:
        raise PlatformError(f"The store could not write to {folder}: {error}") from error


def get(name: str) -> bytes:
    """The stored bytes, checked against the hash in their name."""
    try:
        with default_storage.open(name) as file:
            data: bytes = file.read()
    except OSError as error:
        raise PlatformError(f"The store could not read {name}: {error}") from error
    _check_hash(name, hashlib.sha256(data).hexdigest())
    return data


def open_file(name: str) -> IO[bytes]:
    """Like `get`, for more than should be held in memory. The caller closes it."""
    try:
        with ExitStack() as close_on_error:
            file: IO[bytes] = close_on_error.enter_context(default_storage.open(name))
            digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            _check_hash(name, digest)
            file.seek(0)
            close_on_error.pop_all()
    except OSError as error:
        raise PlatformError(f"The store could not read {name}: {error}") from error
    return file


def _check_hash(name: str, digest: str) -> None:
    if not PurePosixPath(name).name.startswith(digest):
        raise PlatformError(f"The stored file {name} does not match its hash.")


def flush(path: Path) -> None:
    """Flush a file, or a folder's entries, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
