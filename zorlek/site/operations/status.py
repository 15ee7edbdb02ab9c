"""Everything that the database can tell of a deployment's health."""

from datetime import datetime
from typing import NamedTuple

from zorlek.site.operations.checks import Check
from zorlek.site.operations.feeds import feed_checks
from zorlek.site.operations.machines import machine_checks
from zorlek.site.operations.runs import Lag, lags, run_check
from zorlek.site.operations.workers import worker_checks


class Status(NamedTuple):
    checks: list[Check]
    lags: list[Lag]


def status(now: datetime) -> Status:
    runs = lags(now)
    feeds = [*feed_checks(now)] or [Check("Feed", "ok", "No season needs a live feed now.")]
    return Status([*feeds, run_check(runs), *worker_checks(now), *machine_checks(now)], runs)
