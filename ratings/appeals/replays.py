"""Runs an audit. Its log is public, so it never includes text from the bot."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from arena.algorand import evidence
from arena.algorand.recompute import recompute
from arena.bundle.manifest import Figures
from arena.bundle.verification import differences
from arena.models import Run, Tape, Valuation
from arena.runs import replays
from arena.tape.hashes import tape_hash
from arena.tape_store.chunks import StoredTape
from ratings.appeals.models import Audit
from ratings.scoring import composite
from seasons.rules import micros
from submissions.models import Entry
from submissions.notices import notify, notify_maintainers
from zorlek.lib import figures, release
from zorlek.lib.leases import Heartbeat, Lease, LeaseLost, claim

log = logging.getLogger(__name__)

LEASE_TERM = timedelta(minutes=30)
RENEW_EVERY = timedelta(minutes=1)
# A rerun may take this many times as long as its run did, and this many seconds more.
MAX_SLOWDOWN, SPARE_S = 4, 3600

Clock = Callable[[], datetime]


@dataclass
class Findings:
    log: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    summary_if_cleared: str = "The replay found no difference."
    journal_hash: str = ""
    figures: dict[str, Any] = field(default_factory=dict)

    def check(self, fault: object, otherwise: str) -> None:
        self.log.append(f"FAILED  {fault}" if fault else f"ok      {otherwise}")
        if fault:
            self.faults.append(str(fault))


def perform(pk: int, clock: Clock) -> Audit | None:
    """Run an audit, and return it if this call finished it. A platform fault queues it again."""
    waiting = Audit.objects.filter(finished_at=None)
    lease = claim(waiting, pk, clock(), LEASE_TERM, status=Audit.Status.RUNNING)
    if lease is None:
        return None
    entry = Entry.objects.select_related("season", "bot").get(audits=pk)
    try:
        try:
            if entry.season.traits.on_chain:
                findings = _recompute(entry)
            else:
                heartbeat = Heartbeat(lease, every=RENEW_EVERY)
                findings = _replay(entry, lambda ts: heartbeat.beat(clock()))
        except LeaseLost:
            raise
        except Exception as error:
            log.exception("Audit %s could not be run", pk)
            _requeue(lease, entry, f"{type(error).__name__}: {error}", clock())
            return None
        return _finish(lease, findings, clock())
    except LeaseLost:
        return None


def correct(audit: Audit, now: datetime) -> None:
    """Store the figures that the journal gives in place of wrong ones, and audit those afresh."""
    if not audit.figures:
        return
    Run.objects.filter(entry=audit.entry_id, counts=True).update(**audit.figures)
    audit.entry.audits.get_or_create(appeal=None, finished_at=None, defaults={"queued_at": now})
    if "equity" in audit.figures:
        last = audit.entry.valuations.order_by("-ts").values("pk")[:1]
        Valuation.objects.filter(pk__in=last).update(value=audit.figures["equity"])


def _replay(entry: Entry, on_progress: Callable[[int], None]) -> Findings:
    run = entry.runs.filter(counts=True).first()
    if run is None:
        return Findings(["The bot has no run in this season, so there is nothing to replay."])
    replayed = replays.replay(run, on_progress, limit=_time_allowed)
    run, summary = replayed.run, replayed.summary
    tape = Tape.objects.get(pk=run.tape_id)
    findings = Findings(journal_hash=run.journal_hash)
    findings.log += [
        f"Run      {run.pk}, from second {tape.first_ts} to {run.reached_ts}",
        f"Package  {run.version.sha256}",
        f"Tape     {tape.sha256 or 'not complete yet'}",
        f"Journal  {run.journal_hash}",
        f"Release  {release.VERSION}"
        + (f" (the run began on {run.made_by})" if run.is_from_another_release else ""),
        f"CPU      {replayed.cpu}"
        + (f" (the run had {run.cpu})" if run.cpu != replayed.cpu else ""),
        "",
    ]
    if tape.sha256:
        changed = tape_hash(StoredTape(tape)) != tape.sha256
        findings.check(
            changed and "The stored tape has changed.", "The tape has its published hash."
        )
    findings.check(replayed.mismatch, "The journal's orders give its fills and closes.")
    if summary is None:
        return findings
    divergence = replayed.divergence and replayed.divergence.sentence
    if replayed.gave_up_ts is not None and not divergence:
        ts = replayed.gave_up_ts
        divergence = f"The bot took far longer than in its run, and was stopped at second {ts}."
    if divergence and run.is_from_another_release:
        findings.log.append(f"note    {divergence}")
        findings.summary_if_cleared = (
            "The run's orders give its results. Rerun, the bot did not repeat them, which is not "
            f"held against it: the run began on Zorlek {run.made_by}, and this is "
            f"{release.VERSION}."
        )
    else:
        repeated = f"The bot, rerun in the sandbox, repeated {summary.calls:,} calls."
        findings.check(divergence, repeated)
    wrong = " ".join(map(str, differences(Figures.of(run), Figures.of(summary), tape.first_ts)))
    findings.check(wrong, "The stored results are those of the replay.")
    # Offer corrected figures only if the replay reproduced the stored journal.
    if summary.journal_hash == run.journal_hash:
        findings.figures = {name: getattr(summary, name) for name in replayed.differences}
    score = composite.score(micros(entry.season.rules.starting_cash), summary.closes).total
    findings.log += [
        "",
        f"Recomputed: {summary.fills:,} fills, {len(summary.closes)} closes, "
        f"equity {figures.money(summary.equity)}, score {score:.2f}.",
    ]
    return findings


def _time_allowed(run: Run) -> float:
    if run.waited_seconds is None:
        return math.inf  # only its budget for each call bounds it
    return SPARE_S + MAX_SLOWDOWN * (run.cpu_seconds + run.waited_seconds)


def _recompute(entry: Entry) -> Findings:
    exported = evidence.export(entry)
    found = recompute(exported)
    findings = Findings()
    findings.log += [
        f"Address  {entry.address}, from second {exported['start']} to {exported['end']}",
        f"Stored   {len(exported['groups']):,} groups, {len(exported['prices']):,} prices",
        "",
    ]
    findings.check(found.difference, "The transactions and prices give its values and trades.")
    pnl = figures.signed_money(found.pnl, 6)
    findings.log += ["", f"Recomputed: PnL {pnl} ALGO, {len(found.matches):,} peer trades."]
    return findings


@transaction.atomic
def _finish(lease: Lease, findings: Findings, now: datetime) -> Audit:
    lease.release(
        status=Audit.Status.FAILED if findings.faults else Audit.Status.CLEARED,
        finished_at=now,
        journal_hash=findings.journal_hash,
        summary=" ".join(findings.faults) or findings.summary_if_cleared,
        log="\n".join(findings.log),
        figures=findings.figures,
        failure="",
    )
    audit = Audit.objects.get(pk=lease.pk)
    key, link = f"audit:{audit.pk}", audit.get_absolute_url()
    if appeal := audit.appeal:
        panel = appeal.current_seats().values_list("user_id", flat=True)
        subject = f"Appeal {appeal.pk} is ready for your vote"
        notify(panel, key, subject, audit.summary, now, appeal.get_absolute_url())
    elif findings.faults:
        body = f"{audit.summary} Disqualify the bot or excuse the audit: prizes wait until then."
        notify_maintainers(
            key, f"The audit of {audit.entry} failed", body, now, link, audit.entry.bot
        )
    return audit


@transaction.atomic
def _requeue(lease: Lease, entry: Entry, failure: str, now: datetime) -> None:
    lease.release(status=Audit.Status.QUEUED, failure=failure, dispatched_at=now)
    body = f"It will be tried again, and counts against nobody. {failure}"
    subject = f"{entry} could not be replayed"
    notify_maintainers(f"audit:{lease.pk}:fault", subject, body, now, bot=entry.bot)
