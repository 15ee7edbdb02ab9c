"""State changes of a pending tape, which a maintainer has chosen but not yet confirmed."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from arena.feeds.venue import Request, current_venue
from arena.models import PendingTape, Tape
from arena.pending_tapes.preview import preview_of
from arena.pending_tapes.uses import give_tapes, parts_for
from arena.tape import parquet
from arena.tape.block import TapeSource
from arena.tape.hashes import day_hashes
from arena.tape_store.compaction import delete_later
from arena.tape_store.hashes import store_download
from seasons.models import Season
from zorlek.lib import figures, store
from zorlek.lib.errors import Refused

Status = PendingTape.Status


def propose_tape(
    season: Season, source: TapeSource, description: str, remarks: Sequence[str] = ()
) -> PendingTape:
    fields = store_with_preview(PendingTape(season=season), source, remarks)
    return _create(season, description=description, **fields)


def request_fetch(season: Season, request: Request) -> PendingTape:
    """The request names its last second, so every retry fetches the same days."""
    names = [series.slug for series in request.series] or request.names
    which = ", ".join(names) or f"the {request.busiest} busiest markets"
    description = f"{current_venue().name}'s price history: {figures.days(request.days)} of {which}"
    return _create(
        season, description=description[:300], status=Status.FETCHING, request=asdict(request)
    )


def store_with_preview(
    pending: PendingTape, source: TapeSource, remarks: Sequence[str] = ()
) -> dict[str, Any]:
    """Put the tape in the store, and return the fields that make `pending` ready."""
    preview = preview_of(source, remarks) | {"day_hashes": list(day_hashes(source).values())}
    return {"status": Status.READY, "preview": preview, "file": store_download(pending, source)}


def retry_fetch(pending: PendingTape) -> None:
    failed = PendingTape.objects.filter(pk=pending.pk, status=Status.FAILED)
    if not failed.update(status=Status.FETCHING, starts=0, message=""):
        raise Refused("Only a fetch that has failed can be tried again.")


def confirm_tape(
    pending: PendingTape,
    now: datetime,
    use: str,
    split_ts: int | None,
    settings: dict[str, object],
    by: User,
) -> list[Tape]:
    if pending.status != Status.READY:
        raise Refused("This tape is not ready.")
    with store.open_file(pending.file) as file:
        parts = parts_for(use, parquet.read(file, "The stored tape"), split_ts)
        tapes = give_tapes(pending.season, parts, now, by=by, settings=settings)
    discard_tape(pending, now)
    return tapes


@transaction.atomic
def discard_tape(pending: PendingTape, now: datetime) -> None:
    """A fetch under way finds its lease gone, and stops."""
    row = PendingTape.objects.select_for_update().filter(pk=pending.pk)
    delete_later(filter(None, row.values_list("file", flat=True)), now)
    row.delete()


def _create(season: Season, **fields: Any) -> PendingTape:
    try:
        with transaction.atomic():
            return PendingTape.objects.create(season=season, **fields)
    except IntegrityError as error:
        raise Refused(f"{season} already has a tape to confirm or discard.") from error
