"""Executes practice and recorded runs in a django-q2 worker, as far as their tapes go."""

import logging
from datetime import datetime

from django.utils import timezone

from arena.engine.shared_tape import SharedTape
from arena.runs import queue
from arena.runs.claims import Claim, claim_group, describe, give_up
from arena.runs.database import Dismissed
from arena.runs.execution.group import RunGroup
from arena.tape_store.chunks import StoredTape
from seasons.models import Season
from zorlek.lib.leases import Heartbeat, LeaseLost

logger = logging.getLogger(__name__)


def run_next(now: datetime | None = None) -> Season | None:
    """Run the longest-waiting group and return its season. None if none is waiting."""
    for run in queue.recorded_runs(timezone.now()).defer("log"):
        if claims := claim_group(run):
            give_up(claims, _run(claims, now))
            return claims[0].run.entry.season
    return None


def _run(claims: list[Claim], now: datetime | None) -> str:
    """Returns a description of the platform's failure, if there was one."""
    try:
        tape = SharedTape(StoredTape(claims[0].run.tape))
        heartbeat = Heartbeat(*(claim.lease for claim in claims))
        with heartbeat.in_background(), RunGroup(claims, tape) as group:
            sealed_ts = claims[0].run.tape.sealed_ts
            group.step(sealed_ts, now)
            while group.reached_ts is not None and group.reached_ts < sealed_ts:
                group.step(sealed_ts, now)
    except (Dismissed, LeaseLost) as why:
        logger.info("Run %s was left: %s", claims[0].run.pk, why)
    except Exception as error:
        logger.exception("Run %s failed, and will be recovered.", claims[0].run.pk)
        return describe(error)
    return ""
