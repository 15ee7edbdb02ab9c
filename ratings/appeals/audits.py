"""Chooses the entries to audit: the current top ten of each board."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from arena.models import Run
from ratings import standings
from ratings.appeals.models import Appeal, Audit
from ratings.models import Slice, Standing
from seasons.models import Season
from seasons.rules import DAY
from submissions.models import Disqualification, Entry

TOP = 10
LONG_REPLAY = 3 * DAY


def leaders(season: Season) -> QuerySet[Entry]:
    """The entries to audit, including ties for the last place and every prize winner."""
    places = max(TOP, len(season.prize_split)) if season.prize_pool else TOP
    top = Standing.objects.filter(
        revision=standings.latest(season), slice=Slice.SEASON, rank__lte=places
    )
    return season.entries.filter(pk__in=top.values("entry")).select_related("bot").order_by("pk")


def audited_hash(entry: Entry) -> str:
    """The hash of the journal that an audit vouches for. A chain entry has none."""
    return entry.runs.filter(counts=True).values_list("journal_hash", flat=True).first() or ""


def current(entry: Entry) -> Audit | None:
    """The entry's applicable audit. A passed audit applies only to the journal that it checked."""
    audit = entry.audits.filter(appeal=None).order_by("pk").last()
    if audit and audit.has_passed and audit.journal_hash != audited_hash(entry):
        return None
    return audit


def outstanding(season: Season) -> list[Entry]:
    return [e for e in leaders(season) if not ((audit := current(e)) and audit.has_passed)]


def awaiting_ruling() -> QuerySet[Audit]:
    """Failed replays that no disqualification, later audit or panel has answered."""
    out = Disqualification.objects.in_force().filter(entry=OuterRef("entry"))
    later = Audit.objects.filter(entry=OuterRef("entry"), appeal=None, pk__gt=OuterRef("pk"))
    undecided = Q(~Exists(later), appeal=None) | Q(appeal__status=Appeal.Status.OPEN)
    return Audit.objects.filter(undecided, ~Exists(out), status=Audit.Status.FAILED)


def queue(season: Season, now: datetime) -> None:
    for entry in leaders(season):
        if current(entry) is None:
            Audit.objects.create(entry=entry, queued_at=now)


def queue_early(season: Season, now: datetime) -> None:
    """Start long replays early enough that they catch up with their runs by the close.

    Each holds a `long` worker until then, so they get half of those at most, the slowest first.
    """
    runs = Run.objects.filter(
        counts=True, entry__in=leaders(season), entry__audits=None, reached_ts__isnull=False
    )
    early = Audit.objects.filter(finished_at=None, entry__season__closes__gt=now)
    clusters: Any = settings.Q_CLUSTER["ALT_CLUSTERS"]
    room = max(0, clusters["long"]["workers"] // 2 - early.count())
    for run in sorted(runs.select_related("tape"), key=_replay_seconds, reverse=True)[:room]:
        seconds = _replay_seconds(run)
        if seconds > LONG_REPLAY and (season.closes - now).total_seconds() <= seconds:
            Audit.objects.get_or_create(
                entry_id=run.entry_id, appeal=None, defaults={"queued_at": now}
            )


def _replay_seconds(run: Run) -> float:
    """Of the whole run, if it goes on as it has so far."""
    first, last, reached = run.tape.first_ts, run.tape.last_ts, run.reached_ts or 0
    spent = run.cpu_seconds + (run.waited_seconds or 0)
    return spent * (last - first + 1) / max(1, reached - first + 1)
