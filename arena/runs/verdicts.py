"""Applies a run's outcome to its entry: a new result, a disqualification or a flag."""

from datetime import datetime

from arena.access import is_public, runs_of
from arena.engine.replay.player import Divergence
from arena.models import Run, Valuation
from arena.runs import notifications
from seasons.models import Season, Stage
from submissions import conduct
from submissions.models import Disqualification, Entry, Flag
from submissions.notices import notify_team


def make_result(run: Run) -> None:
    """When a practice run ends, it replaces the earlier one as its entry's result."""
    earlier = Run.objects.filter(entry=run.entry_id, counts=True)
    earlier.filter(status=Run.Status.FINISHED).update(status=Run.Status.REPLACED)
    earlier.update(counts=False)
    Valuation.objects.filter(entry=run.entry_id).delete()
    Run.objects.filter(pk=run.pk).update(counts=True)


def stop(
    run: Run, reason: str, sentence: str, ts: int, record: Disqualification | None, now: datetime
) -> None:
    """`record` is a maintainer's disqualification, if that is what stopped the run."""
    if record is None and run.tape.stage == Stage.SHAKEDOWN:
        fail_shakedown(run, sentence, now)
        return
    if record is None and run.tape.stage == Stage.FEEDBACK:
        _fail_feedback(run, sentence, now)
        return
    if record is None and not is_public(run.tape, now):
        return  # until `disqualify_stopped`
    record = record or conduct.disqualify(run.entry, reason, sentence, now, ts=ts)
    Run.objects.filter(pk=run.pk).update(stopped_by=record)


def disqualify_stopped(season: Season, now: datetime) -> None:
    """Announce, at the close, the bots that were stopped on the hidden tape."""
    stopped = runs_of(season, now).filter(status=Run.Status.DISQUALIFIED, stopped_by=None)
    for run in stopped.filter(counts=True):
        stop(run, run.reason, run.problems[0], run.reached_ts or 0, None, now)


def _fail_feedback(run: Run, sentence: str, now: datetime) -> None:
    """The feedback tape decides nothing, so its verdict is only a warning."""
    subject = f"Version {run.version} of {run.entry.bot} was stopped on the feedback tape"
    body = f"{sentence}\n\nIn the run that counts, this would disqualify it."
    notify_team(run.entry, f"feedback-failed:{run.pk}", subject, body, now)


def fail_shakedown(run: Run, sentence: str, now: datetime) -> None:
    """Record a failed shakedown. It is private, has no penalty, and allows another upload."""
    Entry.objects.filter(pk=run.entry_id, failed_shakedown_at=None).update(failed_shakedown_at=now)
    notifications.failed_shakedown(run, sentence, now)


def flag_divergence(run: Run, divergence: Divergence, now: datetime) -> None:
    """Flag a replay that differed from its run. A maintainer decides if the bot is to blame."""
    summary = f"A replay of run {run.pk} did not match its journal. {divergence.sentence}"
    evidence = {"run": run.pk, "ts": divergence.ts, "kind": divergence.kind}
    kind = Flag.Kind.NON_DETERMINISM
    conduct.raise_flag(run.entry, kind, f"run:{run.pk}", summary, now, evidence=evidence)
