"""Whether each season's market data is arriving."""

from collections.abc import Iterator
from datetime import datetime

from arena.algorand.jobs import STUCK
from arena.models import Ledger, Tape
from arena.polymarket import feeds
from zorlek.site.operations.checks import Check, span

STALE_S = 120


def feed_checks(now: datetime) -> Iterator[Check]:
    ts = now.timestamp()
    for season, stage in feeds.stages_without_tape(now):
        if feeds.span(season, stage)[0] <= now:
            advice = "Gamma is asked again each minute. The log of the short cluster says why."
            yield Check(f"Feed of {season}", "fault", "Its markets are not chosen yet.", advice)
    for tape in feeds.unfinished_tapes().filter(first_ts__lte=ts).select_related("season"):
        yield _recording(tape, now)
    for ledger in Ledger.objects.filter(finished=False).select_related("season").defer("reserves"):
        behind = ts - ledger.ts
        # The ledger's own job tells maintainers, and a late ledger loses nothing.
        yield Check(
            f"Ledger of {ledger.season}",
            "warning" if behind > STUCK.total_seconds() else "ok",
            f"At round {ledger.round:,}, {span(behind)} behind the chain.",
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
