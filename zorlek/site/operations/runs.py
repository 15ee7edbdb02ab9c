"""How far behind its tape each unfinished run is."""

from datetime import datetime
from typing import NamedTuple

from arena.models import Run
from arena.runs import progress
from seasons.models import Feed
from zorlek.site.operations.checks import Check, count, span

BEHIND_S = 120
STUCK_S = 600
NAMED = 5
STATES = ("stuck", "paused", "behind", "running", "queued")  # the worst first


class Lag(NamedTuple):
    run: Run
    seconds: int
    state: str


def lags(now: datetime) -> list[Lag]:
    runs = Run.objects.filter(status__in=Run.UNFINISHED).select_related(
        "entry__bot", "tape__season"
    )
    light = runs.defer("log", "closes", "tape__day_hashes").order_by("pk")
    found = [Lag(run, progress.lag(run), _state(run, now)) for run in light]
    return sorted(found, key=lambda lag: (STATES.index(lag.state), -lag.seconds))


def run_check(found: list[Lag]) -> Check:
    if not found:
        return Check("Runs", "ok", "No run is under way.")
    states = [lag.state for lag in found]
    tally = ", ".join(f"{states.count(state):,} {state}" for state in STATES if state in states)
    summary = f"{count(len(found), 'run')}: {tally}."
    if live := [lag.seconds for lag in found if _is_live(lag.run)]:
        summary += f" The slowest live one is {span(max(live))} behind its tape."
    if states[0] != "stuck":
        return Check("Runs", "warning" if states[0] in ("paused", "behind") else "ok", summary)
    causes = [
        f"Run {run.pk} of {run.entry.bot}: {_cause(run)}"
        for run, _, state in found[:NAMED]
        if state == "stuck"
    ]
    return Check("Runs", "fault", f"{summary} A late run loses no call.", "\n".join(causes))


def _is_live(run: Run) -> bool:
    return run.tape.season.feed == Feed.LIVE


def _state(run: Run, now: datetime) -> str:
    if run.status == Run.Status.PAUSED:
        return "paused"
    # A recorded run starts a whole tape behind and waits its turn, so only a failure tells.
    late = progress.lag(run) > BEHIND_S if _is_live(run) else bool(run.failure)
    if not late:
        return run.status
    moved = (run.advanced_at or run.created_at).timestamp()
    if _is_live(run):
        moved = max(moved, run.tape.first_ts)
    return "stuck" if now.timestamp() - moved > STUCK_S else "behind"


def _cause(run: Run) -> str:
    if run.failure:
        return run.failure
    if run.lease_owner:
        return f"Last held by {run.lease_owner}, which may be replaying it after a restart."
    return "No host has taken it."
