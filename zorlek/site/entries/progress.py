"""An entry's progress: its latest upload's steps to the board, and its run's use of limits."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from arena.access import runs_of
from arena.models import Run
from arena.runs import holding, queue
from arena.runs.tracebacks import last_exception
from ratings import standings
from ratings.models import Board, Standing
from seasons.models import Stage
from submissions.models import WITHDRAWN, Disqualification, Entry, Version
from zorlek.site.refreshing import awaits_lock

RECENT_UPLOAD = timedelta(minutes=10)  # its builder is probably still watching


class Milestone(NamedTuple):
    name: str
    state: Literal["done", "now", "later", "failed"]
    note: str = ""


@dataclass
class UploadProgress:
    entry: Entry
    now: datetime

    @cached_property
    def version(self) -> Version | None:
        """The latest upload, which need not be the active one."""
        return self.entry.versions.defer("log", "lock").first()

    @cached_property
    def confirm_by(self) -> datetime | None:
        """Until when the latest upload can be confirmed, if it is held and still can be."""
        if self.version is None or not self.version.held:
            return None
        deadline = holding.confirm_by(self.version)
        return deadline if self.now < deadline else None

    @cached_property
    def run(self) -> Run | None:
        """The active version's latest run."""
        return self._latest_run(self.entry.active_version_id, Stage.SHAKEDOWN, Stage.LIVE)

    @cached_property
    def failed_run(self) -> Run | None:
        """The latest upload's run, if it failed and an earlier version took its place again."""
        version = self.version
        if version is None or version.pk == self.entry.active_version_id:
            return None
        run = self._latest_run(version.pk, Stage.FEEDBACK, Stage.LIVE)
        is_failed = run and run.status == Run.Status.DISQUALIFIED and not run.counts
        return run if is_failed and version.status == Version.Status.ACCEPTED else None

    @cached_property
    def exception(self) -> str:
        """What the bot last raised."""
        active = self.entry.active_version_id
        run = self.failed_run or self.run or self._latest_run(active, Stage.FEEDBACK)
        if run is None or not (run.lost or run.reason):
            return ""
        return last_exception(run.log)

    @cached_property
    def standings(self) -> list[Standing]:
        return list(standings.of_entry(self.entry).values())

    @cached_property
    def disqualification(self) -> Disqualification | None:
        return self.entry.disqualifications.in_force().first()

    @property
    def boards_lag(self) -> bool:
        """Whether the stored standings have yet to show a disqualification, or its end."""
        if self.now >= self.entry.season.closes or self.entry.season.hides_tape(self.now):
            return False
        shown = any(row.status == Standing.Status.DISQUALIFIED for row in self.standings)
        return shown != bool(self.disqualification)

    @property
    def fraction_done(self) -> float:
        if not (run := self.run) or run.reached_ts is None:
            return 0
        return (run.reached_ts - run.tape.first_ts + 1) / (run.tape.last_ts - run.tape.first_ts + 1)

    @cached_property
    def milestones(self) -> list[Milestone]:
        """The steps from upload to board. Each starts only when the one before is done."""
        if self.version is None:
            return []
        found: list[Milestone] = []
        for name, milestone in (
            ("Queued", self._queued),
            ("Tried", self._tried),
            ("Running", self._running),
            ("Ranked", self._ranked),
        ):
            reached = not found or found[-1].state == "done"
            found.append(milestone(self.version) if reached else Milestone(name, "later"))
        return found

    @property
    def announcement(self) -> str:
        """For screen readers, which repeat it whenever it changes."""
        reached = [step for step in self.milestones if step.note]
        return f"{reached[-1].name}: {reached[-1].note}" if reached else ""

    @property
    def poll_seconds(self) -> int:
        """Seconds between the page's polls, or 0 once nothing more is about to happen."""
        waiting = next((step.name for step in self.milestones if step.state == "now"), None)
        season = self.entry.season
        feedback = self.entry.runs.filter(tape__stage=Stage.FEEDBACK, status__in=Run.ACTIVE)
        if self.boards_lag or feedback.exists():
            return 2
        if waiting in ("Queued", "Tried") or (waiting and season.is_practice):
            return 1 if self.version and self.now - self.version.received_at < RECENT_UPLOAD else 5
        is_live = season.window_closes <= self.now < season.closes
        return 30 if waiting or is_live or awaits_lock(season, self.now) else 0

    def _latest_run(self, version_id: int | None, *stages: Stage) -> Run | None:
        runs = runs_of(self.entry.season, self.now).filter(version=version_id)
        return runs.filter(tape__stage__in=stages).order_by("-tape__first_ts").first()

    def _queued(self, version: Version) -> Milestone:
        if version.status != Version.Status.QUEUED:
            return Milestone("Queued", "done", "Received")
        return Milestone("Queued", "now", _queue_note(queue.position(version)))

    def _tried(self, version: Version) -> Milestone:
        if version.status == Version.Status.TRYING:
            return Milestone("Tried", "now", "Checks and two trial runs")
        if version.status == Version.Status.REJECTED:
            return Milestone("Tried", "failed", "Rejected")
        if version.held:
            return Milestone(
                "Tried", "failed", "Waiting for you" if self.confirm_by else "Not confirmed"
            )
        return Milestone("Tried", "done", "Accepted")

    def _running(self, version: Version) -> Milestone:
        run, season = self.run, self.entry.season
        if self.failed_run:
            return Milestone("Running", "failed", "Lost too many calls")
        if self.disqualification and self.disqualification.reason == WITHDRAWN:
            return Milestone("Running", "failed", "Withdrawn")
        if self.entry.active_version_id not in (None, version.pk):
            return Milestone("Running", "later", "Another version is active")
        if run is None:
            if not season.is_practice and self.now < season.window_closes:
                return Milestone("Running", "later", "When the window closes")
            if season.hides_tape(self.now):
                return Milestone("Running", "later", "Results are shown at the close")
            if not season.tapes.exclude(stage=Stage.FEEDBACK).exists():
                return Milestone("Running", "later", "When the season has its tape")
            if season.revisions.exclude(locked_at=None).exists():
                return Milestone("Running", "later", "It did not run")
            return Milestone("Running", "now", "About to start")
        if run.tape.stage == Stage.SHAKEDOWN:
            if run.status == Run.Status.DISQUALIFIED:
                return Milestone("Running", "failed", "Failed the shakedown")
            return Milestone("Running", "now", "In the shakedown")
        if run.status == Run.Status.DISQUALIFIED:
            return Milestone("Running", "failed", "Disqualified")
        if run.status == Run.Status.PAUSED:
            return Milestone("Running", "now", "Paused by us; it loses nothing")
        if run.status == Run.Status.QUEUED:
            return Milestone("Running", "now", _queue_note(queue.position(run)))
        if run.status == Run.Status.FINISHED:
            return Milestone("Running", "done", "Finished")
        state: Literal["done", "now"] = "done" if season.has_live_feed else "now"
        return Milestone("Running", state, f"{self.fraction_done:.0%} of the tape")

    def _ranked(self, version: Version) -> Milestone:
        row = next((row for row in self.standings if row.board == Board.COMPOSITE), None)
        if row is None or self.run is None or row.run_id != self.run.pk or self.boards_lag:
            return Milestone("Ranked", "now", "Scoring")
        if self.disqualification:
            return Milestone("Ranked", "failed", "Disqualified")
        if row.rank:
            return Milestone("Ranked", "done", f"Rank {row.rank}, score {row.score:.2f}")
        return Milestone(
            "Ranked", "later", f"Unranked: {row.progress} of {row.needed} trading days"
        )


def _queue_note(position: int | None) -> str:
    return f"Number {position} in the queue" if position else "Starting"
