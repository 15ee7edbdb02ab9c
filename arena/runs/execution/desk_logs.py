"""A group's desk log: brought up to date at a recovery, and stored with each commit."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from arena import models
from arena.engine.desk.log import DeskLog
from arena.runs.database import Runner
from arena.runs.journals import desk_lines, store_desk_segment
from zorlek.lib.errors import PlatformError


class DeskLogUpdate(NamedTuple):
    """New lines of a desk's log, already in the store."""

    log_id: int
    start: int
    size: int
    head: str
    file: str
    lines: bytes


class StoredDeskLog:
    def __init__(self, run: models.Run, partly_read: Iterable[DeskLog], via_db: Runner) -> None:
        """Reads on from the furthest of the logs that the group's recoveries have read."""
        rows = models.DeskLog.objects
        self._row, _ = via_db(lambda: rows.get_or_create(tape_id=run.tape_id, desk=run.desk))
        self.log = max(partly_read, key=lambda log: log.size)
        try:
            self.log.read_to(self._row.head, desk_lines(run, self.log.size, via_db))
        except ValueError as fault:
            raise PlatformError(f"{self._row} cannot be recovered: it {fault}.") from None

    def store(self, via_store: Runner) -> DeskLogUpdate | None:
        start, lines = self.log.size, self.log.take()
        if not lines:
            return None
        file = via_store(partial(store_desk_segment, self._row.pk, lines))
        return DeskLogUpdate(self._row.pk, start, self.log.size, self.log.journal.head, file, lines)


def commit_desk_log(update: DeskLogUpdate, last_ts: int) -> None:
    """Call it in the transaction that has checked the leases of the desk's runs."""
    row = models.DeskLog.objects.filter(pk=update.log_id, size=update.start)
    if not row.update(size=update.size, head=update.head):
        raise ValueError(f"Desk log {update.log_id} has changed under its holder.")
    segments = models.Segment.objects.filter(desk_log=update.log_id)
    last = segments.order_by("-start").values_list("number", flat=True).first()
    segments.create(
        desk_log_id=update.log_id,
        number=0 if last is None else last + 1,
        start=update.start,
        last_ts=last_ts,
        file=update.file,
        journal_hash=update.head,
    )
