"""Taking a season's tape back, so that every entry runs again on another."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Concat

from arena.models import PendingTape, Tape
from arena.pending_tapes.changes import store_with_preview
from arena.runs.retirement import retire
from arena.tape_store.attachment import detach_tape, must_be_kept, set_aside
from arena.tape_store.chunks import StoredTape
from ratings import matches, standings
from ratings.appeals.models import Appeal, Audit, Closing
from ratings.models import Highlight
from seasons.models import Season, Stage
from submissions.conduct import require_maintainer
from zorlek.lib.errors import Refused
from zorlek.lib.reasons import require_reason


def take_back(tapes: Sequence[Tape], reason: str, by: User, now: datetime) -> PendingTape | None:
    """A single tape goes back to pending. Both parts of a split tape are removed."""
    season = tapes[0].season
    require_maintainer(by, season)
    reason = require_reason(reason)
    _check(tapes)
    pending = None
    if len(tapes) == 1:
        fields = store_with_preview(PendingTape(season=season), StoredTape(tapes[0]))
        description = f"The {_name(tapes[0])} that was taken back"
        pending = PendingTape(season=season, description=description, **fields)
    with transaction.atomic():
        season.lock_row()
        _check(tapes)
        for tape in tapes:
            _remove(tape, reason, by, now)
        if pending:
            pending.save()
    return pending


def _remove(tape: Tape, reason: str, by: User, now: datetime) -> None:
    season, what, is_live_stage = tape.season, _name(tape), tape.stage == Stage.LIVE
    if season.is_frozen(now):
        body = f"{reason}\n\nIts hash was {tape.sha256}. Every entry runs on the next one."
        season.put_on_record(f"The {what} is being replaced", body, now, by)
    if must_be_kept(tape, now):
        retire(tape.runs.all(), f"The {what} is replaced, so it runs again.", now)
        set_aside(tape, now)
    else:
        detach_tape(tape, now)
    if is_live_stage:
        _clear_results(season, f"The tape was replaced. {reason}", now)


def _name(tape: Tape) -> str:
    return "feedback tape" if tape.stage == Stage.FEEDBACK else "tape"


def replaceable(season: Season) -> list[Tape]:
    stages = [Stage.LIVE, Stage.FEEDBACK] if season.is_given_a_tape else [Stage.FEEDBACK]
    if Closing.objects.filter(season=season, finalised_at__isnull=False).exists():
        return []
    return list(season.tapes.filter(stage__in=stages).order_by("-stage"))


def _check(tapes: Sequence[Tape]) -> None:
    season = tapes[0].season
    if not set(tapes) <= set(replaceable(season)):
        raise Refused("That tape cannot be replaced: the results are final, or it is gone already.")
    if PendingTape.objects.filter(season=season).exists():
        raise Refused(f"{season} has an unconfirmed tape. Confirm or discard that first.")
    if Appeal.objects.filter(entry__season=season, status=Appeal.Status.OPEN).exists():
        raise Refused("An appeal is open. Its panel must decide it first.")


def _clear_results(season: Season, reason: str, now: datetime) -> None:
    """Locked standings stay as they were, and a new revision follows them."""
    Audit.objects.filter(entry__season=season, appeal=None).delete()
    Closing.objects.filter(season=season).delete()
    season.payouts.all().delete()
    matches.forget(season)
    Highlight.objects.filter(revision__season=season, revision__locked_at=None).delete()
    deals = season.trades.filter(kind="peer")
    deals.exclude(pk__in=Highlight.objects.exclude(trade=None).values("trade")).delete()
    # Locked highlights refer to the rest, so void them and free their keys for the new runs.
    deals.update(voided_at=now, void_reason=reason, source_key=Concat(Value("x"), F("source_key")))
    latest = standings.latest(season)
    if latest and latest.locked_at:
        season.revisions.create(number=latest.number + 1, reason=reason, computed_at=now)
    if latest:
        standings.refresh(season, now)
