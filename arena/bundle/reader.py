"""Opening a bundle, zipped or unpacked. It comes from a stranger, so nothing in it is trusted."""

import io
import json
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from arena.bundle.manifest import DESK_LOG, FORMAT, JOURNAL, MANIFEST, TAPE
from arena.tape.block import TapeSource
from arena.tape.files import open_tape
from zorlek.lib.errors import InputError

MAX_MANIFEST = 32 << 20
MAX_LINE = 16 << 20
MAX_TAPE = 8 << 30
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)

T = TypeVar("T")


@dataclass(frozen=True)
class Bundle:
    name: str
    folder: Path | zipfile.Path
    scratch: Path

    def manifest(self) -> dict[str, Any]:
        manifest = self.document(MANIFEST, MAX_MANIFEST)
        version = manifest.get("format")
        if not isinstance(version, int):
            raise InputError(f"{self.name} is not a Zorlek bundle: {MANIFEST} has no format.")
        if version > FORMAT:
            raise InputError(f"{self.name} is in a newer format. Upgrade Zorlek to read it.")
        return manifest

    def document(self, name: str, limit: int) -> dict[str, Any]:
        with self._open(name) as file:
            return read_json(file, f"{name} in {self.name}", limit)

    def journal(self) -> Iterator[bytes]:
        return self._lines(JOURNAL)

    def desk_log(self) -> Iterator[bytes]:
        """It is opened only if the journal refers to it."""
        return self._lines(DESK_LOG)

    def _lines(self, name: str) -> Iterator[bytes]:
        """As the engine wrote them, whatever an editor did to their ends."""
        with self._open(name) as file:
            while line := file.readline(MAX_LINE):
                if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                    yield text + b"\n"

    def tape(self) -> TapeSource | None:
        if not (self.folder / TAPE).exists():
            return None
        if isinstance(self.folder, Path):
            return open_tape(self.folder / TAPE)
        if self.folder.root.getinfo((self.folder / TAPE).at).file_size > MAX_TAPE:
            raise InputError(f"The tape in {self.name} is over {MAX_TAPE >> 30} GB.")
        # Parquet is read out of order, which a zip makes slow.
        with self._open(TAPE) as packed, (self.scratch / TAPE).open("wb") as copy:
            shutil.copyfileobj(packed, copy)
        return open_tape(self.scratch / TAPE)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if not (self.folder / name).is_file():
            raise InputError(f"{self.name} is incomplete: it has no {name}.")
        try:
            with (self.folder / name).open("rb") as file:
                yield io.BufferedReader(file)  # type: ignore[type-var]
        except DAMAGE as error:
            raise InputError(f"{self.name} is a damaged zip: {name} cannot be read.") from error


@contextmanager
def open_bundle(path: Path) -> Iterator[Bundle]:
    with ExitStack() as stack:
        root: Path | zipfile.Path = path
        if not path.is_dir():
            try:
                root = zipfile.Path(stack.enter_context(zipfile.ZipFile(path)))
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from error
            except (*DAMAGE, ValueError) as error:
                raise InputError(f"{path} is not a zip, or is cut short.") from error
        # Zipping an unpacked bundle again usually puts it in a folder.
        places = [root, *(child for child in root.iterdir() if child.is_dir())]
        found = [place for place in places if (place / MANIFEST).is_file()]
        if not found:
            raise InputError(f"{path} is not a Zorlek bundle: it has no {MANIFEST}.")
        if len(found) > 1 and found[0] is not root:
            raise InputError(f"{path} holds several bundles. Name one of them.")
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="zorlek-"))
        yield Bundle(str(path), found[0], Path(scratch))


def read_json(file: IO[bytes], name: str, limit: int = MAX_MANIFEST) -> dict[str, Any]:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{name} is over {limit >> 20} MB.")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON: {error}.") from error
    if not isinstance(document, dict):
        raise InputError(f"{name} is not a JSON object.")
    return document


def validated(kind: type[T], document: dict[str, Any], name: str) -> T:
    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{name} is malformed at {place!r}: {first['msg']}.") from error
