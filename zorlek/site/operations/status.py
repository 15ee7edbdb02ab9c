"""A deployment's health, read from the database: its runs, feeds, clusters and jobs."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import Min
from django_q.models import Task

from arena.algorand.jobs import STUCK
from arena.feeds import live_tapes
from arena.models import Ledger, Run, Tape
from arena.runs import progress, queue
from submissions.models import Notice, Version
from submissions.notices import STALE_AFTER
from zorlek.lib.figures import count
from zorlek.site.operations import outages
from zorlek.site.operations.checks import Check, span
from zorlek.site.operations.clusters import clusters
from zorlek.site.operations.machines import machine_checks

BEHIND_S = 120
STUCK_S = 600
MAX_NAMED_RUNS = 5
STATES = ("failing", "stuck", "paused", "behind", "running", "queued")  # the worst first
FAULTY = STATES[:2]

STALE_S = 120

PURPOSES = {
    "short": "boards and mail",
    "trials": "trial runs",
    "long": "recorded runs and replays",
    "editor": "tries in the editor",
}
LONG_WAIT = timedelta(minutes=30)
STALLED = timedelta(minutes=5)
RECENT = timedelta(hours=4)
FAILURES_IN_A_ROW = 3


class Lag(NamedTuple):
    run: Run
    seconds: int
    state: str


def lags(now: datetime) -> list[Lag]:
    # A cancelled season's runs are paused, which is no fault.
    runs = Run.objects.filter(status__in=Run.UNFINISHED, tape__season__cancelled_at=None)
    runs = runs.select_related("entry__bot", "tape__season").order_by("pk")
    runs = runs.defer("log", "closes", "tape__day_hashes")
    found = [Lag(run, progress.lag(run), _state(run, now)) for run in runs]
    return sorted(found, key=lambda lag: (STATES.index(lag.state), -lag.seconds))


def run_check(found: list[Lag]) -> Check:
    if not found:
        return Check("Runs", "ok", "No run is under way.")
    states = [lag.state for lag in found]
    tally = ", ".join(f"{states.count(state):,} {state}" for state in STATES if state in states)
    summary = f"{count(len(found), 'run')}: {tally}."
    if live := [lag.seconds for lag in found if _is_live(lag.run)]:
        summary += f" The slowest live one is {span(max(live))} behind its tape."
    if states[0] not in FAULTY:
        return Check("Runs", "warning" if states[0] in ("paused", "behind") else "ok", summary)
    causes = [
        f"Run {run.pk} of {run.entry.bot}: {_cause(run)}"
        for run, _, state in found[:MAX_NAMED_RUNS]
        if state in FAULTY
    ]
    return Check("Runs", "fault", f"{summary} A late run loses no call.", "\n".join(causes))


def _is_live(run: Run) -> bool:
    return run.tape.season.has_live_feed


def _state(run: Run, now: datetime) -> str:
    if run.status == Run.Status.PAUSED:
        return "paused"
    if run.failure and _is_live(run):
        return "failing"
    # A recorded run starts a whole tape behind, so judge it by failures and not by lag.
    late = progress.lag(run) > BEHIND_S if _is_live(run) else bool(run.failure)
    if not late:
        return run.status
    advanced_ts = (run.advanced_at or run.created_at).timestamp()
    if _is_live(run):
        advanced_ts = max(advanced_ts, run.tape.first_ts)
    return "stuck" if now.timestamp() - advanced_ts > STUCK_S else "behind"


def _cause(run: Run) -> str:
    if run.failure:
        return run.failure
    if run.lease_owner:
        return f"Last held by {run.lease_owner}, which may be replaying it after a restart."
    return "No host has taken it."


def feed_checks(now: datetime) -> Iterator[Check]:
    ts = now.timestamp()
    for season, stage in live_tapes.stages_without_tape(now):
        if live_tapes.span(season, stage)[0] <= now:
            advice = "Gamma is asked again each minute. The log of the short cluster says why."
            yield Check(f"Feed of {season}", "fault", "Its markets are not chosen yet.", advice)
    for tape in live_tapes.unfinished_tapes().filter(first_ts__lte=ts).select_related("season"):
        yield _recording(tape, now)
    for ledger in Ledger.objects.filter(finished=False).select_related("season").defer("reserves"):
        behind = ts - ledger.ts
        # The ledger's own job alerts maintainers, and a late ledger loses no data.
        stopped = " Its last attempt to read on stopped early." if ledger.problem else ""
        yield Check(
            f"Ledger of {ledger.season}",
            "warning" if stopped or behind > STUCK.total_seconds() else "ok",
            f"At round {ledger.round:,}, {span(behind)} behind the chain.{stopped}",
            ledger.problem,
        )


def _recording(tape: Tape, now: datetime) -> Check:
    name, ts = f"Feed of {tape.season}", now.timestamp()
    silence = ts - (tape.heard_at.timestamp() if tape.heard_at else tape.first_ts)
    unsealed = ts - tape.sealed_ts
    heard = f"Last heard {span(silence)} ago" if tape.heard_at else "Not heard yet"
    summary = f"{heard}, and sealed to {span(unsealed)} ago."
    if max(silence, unsealed) <= STALE_S:
        return Check(name, "ok", summary)
    if tape.lease_until is None or tape.lease_until <= now:
        cause = "No recorder holds this tape: check that `zorlek serve` runs one."
    elif silence > STALE_S:
        cause = f"The recorder on {tape.lease_owner} is running, and keeps trying Polymarket."
    else:
        cause = f"The recorder on {tape.lease_owner} hears the feed but cannot store it."
    return Check(name, "fault", f"{summary} Missed seconds have no quotes and no fills.", cause)


def worker_checks(now: datetime) -> Iterator[Check]:
    for cluster in clusters(now):
        name = f"Workers: {PURPOSES[cluster.name]}"
        waiting = f"with {count(cluster.waiting, 'task')} waiting."
        if cluster.alive:
            yield Check(name, "ok", f"Running, {waiting}")
        else:
            advice = f"Check that `zorlek serve` runs the {cluster.name} cluster."
            yield Check(name, "fault", f"Not running, {waiting}", advice)
    if (up_at := outages.last_up()) and now - up_at > outages.MIN_OUTAGE:
        summary = f"It has taken no uploads for {span((now - up_at).total_seconds())}."
        yield Check("Site", "fault", summary, "It needs the web program and the store.")
    yield _jobs(now)
    yield _uploads(now)
    yield _recorded_queue(now)
    if settings.SENDS_MAIL:
        yield _mail(now)


def _jobs(now: datetime) -> Check:
    by_job: dict[str, list[Task]] = defaultdict(list)
    for task in Task.objects.filter(stopped__gt=now - RECENT).only("func", "success"):
        by_job[task.func].append(task)  # the latest first
    failing = sorted(
        job
        for job, tasks in by_job.items()
        if sum(not task.success for task in tasks[:FAILURES_IN_A_ROW]) == FAILURES_IN_A_ROW
    )
    if not failing:
        return Check("Timetable", "ok", "No job keeps failing.")
    advice = f"{', '.join(failing)}. The tracebacks are in admin, under Failed tasks."
    return Check("Timetable", "fault", f"{count(len(failing), 'job')} failing each time.", advice)


def _uploads(now: datetime) -> Check:
    untried = Version.objects.filter(status__in=queue.UNTRIED)
    oldest = untried.aggregate(at=Min("received_at"))["at"]
    if oldest is None:
        return Check("Uploads", "ok", "None is waiting.")
    wait = now - oldest
    summary = f"{untried.count():,} to try, the oldest for {span(wait.total_seconds())}."
    return Check("Uploads", "warning" if wait > LONG_WAIT else "ok", summary)


def _recorded_queue(now: datetime) -> Check:
    name, waiting = "Queue of recorded runs", queue.unstarted_runs(now).count()
    if not waiting:
        return Check(name, "ok", "None is waiting to start.")
    summary, wait = f"{count(waiting, 'run')} waiting to start", queue.standstill(now)
    if wait <= STALLED:
        return Check(name, "ok", f"{summary}.")
    summary += f", and none has started for {span(wait.total_seconds())}."
    advice = "If the long cluster is up, its workers are all replaying: raise ZORLEK_LONG_WORKERS."
    return Check(name, "fault", summary, advice)


def _mail(now: datetime) -> Check:
    due = (now - STALE_AFTER, now - LONG_WAIT)
    late = Notice.objects.filter(mailed_at=None, created_at__range=due, user__is_active=True)
    if number := late.exclude(user__email="").count():
        summary = f"{count(number, 'notice')} delayed. Dashboards show them already."
        return Check("Mail", "warning", summary, "The log of the short cluster says why.")
    return Check("Mail", "ok", "None is delayed.")


class Status(NamedTuple):
    checks: list[Check]
    lags: list[Lag]


def status(now: datetime) -> Status:
    runs = lags(now)
    feeds = [*feed_checks(now)] or [Check("Feed", "ok", "No season needs a live feed now.")]
    return Status([*feeds, run_check(runs), *worker_checks(now), *machine_checks(now)], runs)
