"""Writing a bundle as a stream, since a journal can be far larger than memory."""

import io
import json
import stat
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from arena.bundle import checksums
from arena.bundle.manifest import (
    DESK_LOG,
    EVIDENCE,
    JOURNAL,
    MANIFEST,
    TAPE,
    ChainManifest,
    RunManifest,
    TapeRecord,
    evidence_hash,
)
from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.hashes import day_hashes, hash_of_days

PIECE = 1 << 20


def write_bundle(
    path: Path | str,
    tape: TapeSource,
    journal: Iterable[bytes],
    manifest: RunManifest,
    desk_log: Iterable[bytes] | None = None,
) -> None:
    """A bundle that holds its tape."""
    days = day_hashes(tape)
    record = TapeRecord(hash_of_days(tape, days), days, hours=checksums.hourly(tape.blocks()))
    with Path(path).open("wb") as file:
        file.writelines(
            run_bundle(replace(manifest, tape=record), journal, _parquet(tape), desk_log)
        )


def run_bundle(
    manifest: RunManifest,
    journal: Iterable[bytes],
    tape_file: Iterable[bytes] | None,
    desk_log: Iterable[bytes] | None = None,
) -> Iterator[bytes]:
    files = {
        MANIFEST: [_json(asdict(manifest))],
        JOURNAL: journal,
        DESK_LOG: desk_log,
        TAPE: tape_file,
    }
    return _zipped({name: pieces for name, pieces in files.items() if pieces is not None})


def chain_bundle(season: str, bot: str, evidence: dict[str, Any]) -> Iterator[bytes]:
    manifest = ChainManifest(season=season, bot=bot, evidence_sha256=evidence_hash(evidence))
    return _zipped({MANIFEST: [_json(asdict(manifest))], EVIDENCE: [_json(evidence)]})


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"


def _parquet(tape: TapeSource) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:
        parquet.write_whole(file, tape)
        file.seek(0)
        yield from iter(lambda: file.read(PIECE), b"")


class _Pipe(io.RawIOBase):
    """Cannot seek, so that zipfile never goes back to bytes that are already sent."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.written += data
        return len(data)

    def drain(self) -> bytes:
        data, self.written = bytes(self.written), bytearray()
        return data


def _zipped(files: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    """The same files always give the same bytes."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, pieces in files.items():
            info = zipfile.ZipInfo(name)
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = (stat.S_IFREG | 0o644) << 16
            with archive.open(info, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield pipe.drain()
    yield pipe.drain()
