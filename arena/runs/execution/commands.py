"""Reads the pauses, disqualifications and reinstatements that a running group must obey."""

from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from arena.models import Run, ShakedownReplay
from arena.runs.claims import Claim, group_of
from arena.runs.database import Dismissed
from submissions.models import Disqualification
from zorlek.lib.leases import LeaseLost


class Stop(NamedTuple):
    reason: str
    sentence: str
    record: Disqualification | None  # None when a shakedown's replay failed


class Command(NamedTuple):
    stop: Stop | None
    reinstated: bool


def commands(claims: list[Claim]) -> list[Command]:
    """One command for each claim. Raises Dismissed or LeaseLost if the whole group must stop."""
    out = Disqualification.objects.in_force().filter(entry=OuterRef("entry"))
    failed = ShakedownReplay.objects.filter(run=OuterRef("pk")).exclude(reason="")
    rows = group_of(claims[0].run).values_list(
        "pk",
        "attempt",
        "status",
        "stopped_by__reinstated_at",
        Subquery(out.values("pk")[:1]),
        Subquery(failed.values("pk")[:1]),
    )
    if [row[0] for row in rows] != [claim.run.pk for claim in claims]:
        raise Dismissed("A run has joined or left the desk.")
    found = []
    for claim, (pk, attempt, status, lifted_at, record, replay) in zip(claims, rows, strict=True):
        if attempt != claim.lease.attempt:
            raise LeaseLost(f"Run {pk}, attempt {claim.lease.attempt}")
        if status in (Run.Status.PAUSED, Run.Status.REPLACED):
            raise Dismissed(f"Run {pk} is {status}.")
        found.append(Command(_stop(record, replay), lifted_at is not None))
    return found


def _stop(record_id: int | None, replay_id: int | None) -> Stop | None:
    if record_id:
        record = Disqualification.objects.get(pk=record_id)
        return Stop(record.reason, record.sentence, record)
    if replay_id:
        replay = ShakedownReplay.objects.get(pk=replay_id)
        return Stop(replay.reason, replay.problem, None)
    return None
