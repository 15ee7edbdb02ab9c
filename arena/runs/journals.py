"""A run's journal in the store: gzipped segments that, end to end, are the engine's bytes."""

import gzip
from collections.abc import Iterator
from functools import partial

from arena.models import Run, Segment
from arena.runs.clerk import Ask, directly
from zorlek import store
from zorlek.errors import PlatformError


def store_segment(run_id: int, data: bytes) -> str:
    # A folder for each run, so that compacting one never removes a file that its twin needs.
    return store.put(f"journals/{run_id}", gzip.compress(data, 6, mtime=0), ".gz")


def read_segment(segment: Segment) -> bytes:
    return gzip.decompress(store.get(segment.file))


def journal_of(run: Run) -> Iterator[bytes]:
    """The journal as far as `run` had got when it was loaded, line by line, with newlines."""
    return lines_between(run.pk, 0, run.journal_size)


def lines_between(run_id: int, place: int, end: int, ask: Ask = directly) -> Iterator[bytes]:
    while place < end:
        piece = ask(partial(piece_at, run_id, place))[: end - place]
        place += len(piece)
        yield from piece.splitlines(keepends=True)


def piece_at(run_id: int, place: int) -> bytes:
    """From byte `place` to the end of its segment. Places hold still while segments are merged."""
    holders = Segment.objects.filter(run=run_id, start__lte=place).order_by("-start")
    segment = holders.first()
    try:
        return _rest_of(segment, run_id, place)
    except PlatformError:
        # Compaction may have replaced the file between the query and the read.
        return _rest_of(holders.first(), run_id, place)


def _rest_of(segment: Segment | None, run_id: int, place: int) -> bytes:
    piece = read_segment(segment)[place - segment.start :] if segment else b""
    if not piece:
        raise PlatformError(f"The journal of run {run_id} is missing its byte {place}.")
    return piece
