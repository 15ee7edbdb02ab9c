"""What builders and maintainers are told about versions and runs."""

from datetime import UTC, datetime

from arena.access import is_public
from arena.models import Run
from arena.runs.holding import confirm_by
from submissions.models import Entry, Version
from submissions.notices import notify_maintainers, notify_team


def version_tried(version: Version, entry: Entry, now: datetime) -> None:
    if version.status == Version.Status.ACCEPTED:
        active = entry.active_version_id == version.pk
        lines = [f"It is now your active version in {entry.season}."] if active else []
        if version.held:
            until = f"{confirm_by(version):%F %R} UTC"
            lines.append(f"{version.held_because} To use it anyway, confirm it by {until}.")
        lines += version.warnings
    else:
        lines = list(version.problems)
    if entry.active_version_id not in (None, version.pk):
        lines.append(f"Version {entry.active_version} stays active.")
    # The same bytes may be uploaded again, and each upload gets its answer.
    key = f"tried:{version.pk}:{version.received_at.timestamp()}"
    state = "waiting for you to confirm it" if version.held else version.status
    subject = f"Version {version} of {entry.bot} is {state}"
    notify_team(entry, key, subject, "\n\n".join(lines), now)


def fell_back(failed: Run, version: Version, why: str, now: datetime) -> None:
    notify_team(
        failed.entry,
        f"fell-back:{failed.pk}:{failed.created_at.timestamp()}",
        f"Version {failed.version} of {failed.entry.bot} failed, so {version} is active again",
        f"{why}\n\nThe result of version {version} stands.",
        now,
    )


def trial_failed(version: Version, error: Exception, now: datetime) -> None:
    notify_maintainers(
        f"trial-failed:{now:%F %H}",
        "Uploads cannot be tried",
        f"Version {version} of {version.entry} keeps its place and is tried again each minute."
        f"\n\n{error}",
        now,
        link="/status/",
        bot=version.entry.bot,
    )


def replay_failed(run: Run, error: Exception, now: datetime) -> None:
    notify_maintainers(
        f"shakedown-replay-failed:{now:%F %H}",
        "A shakedown cannot be replayed",
        f"{run.entry} waits for this replay before it goes live. It is tried again.\n\n{error}",
        now,
        link="/status/",
        bot=run.entry.bot,
    )


def nearing_the_limit(run: Run, lost: int, allowed: int, now: datetime) -> None:
    if not is_public(run.tape, now):
        return
    notify_team(
        run.entry,
        f"nearing:{run.pk}:{run.created_at.timestamp()}",
        f"{run.entry.bot} is nearing the limit on lost calls",
        f"It has lost {lost:,} calls in {run.entry.season}, and is disqualified if it loses "
        f"more than {allowed:,}. The run's log has the tracebacks.",
        now,
    )


def built_afresh(run: Run, ts: int, why: str, now: datetime) -> None:
    notify_team(
        run.entry,
        f"afresh:{run.pk}:{ts}",
        f"{run.entry.bot} was built afresh after a restart of ours",
        f"{why} So it was built afresh after {_utc(ts)}. It lost no call, and its account, open "
        "orders and history are as they were. Whatever else it held in memory or in /tmp is gone.",
        now,
    )


def out_of_time(run: Run, ts: int, now: datetime) -> None:
    if not is_public(run.tape, now):
        return
    minutes = run.entry.season.rules.max_run_minutes
    notify_team(
        run.entry,
        f"out-of-time:{run.pk}",
        f"{run.entry.bot} has used all the time that a run may have",
        f"It had used its {minutes} minutes by {_utc(ts)} on the tape, and is no longer called. "
        "Its open orders were cancelled. It keeps its holdings, and is ranked as usual. "
        "A longer tick_interval, or less work in each call, makes the time last.",
        now,
    )


def cannot_be_saved(run: Run, problem: str, now: datetime) -> None:
    notify_team(
        run.entry,
        f"unsaved:{run.pk}",
        f"{run.entry.bot} cannot be saved in a checkpoint",
        f"{problem}\n\nIt runs on and has lost nothing. After a restart of ours it is replayed to "
        "get its memory back, or built afresh if that would take too long.",
        now,
    )


def failed_shakedown(run: Run, sentence: str, now: datetime) -> None:
    season = run.entry.season
    remedy = (
        f"It will not go live unless you replace it before {season.live_starts:%F %T} UTC."
        if now < season.live_starts
        else "The shakedown is over, so it does not go live."
    )
    subject = f"{run.entry.bot} failed the shakedown of {season}"
    notify_team(run.entry, f"shakedown:{run.pk}", subject, f"{sentence}\n\n{remedy}", now)


def _utc(ts: int) -> str:
    return f"{datetime.fromtimestamp(ts, UTC):%F %T} UTC"
