"""Stores a group's progress in one transaction: journal segments, trades, chat and valuations.

Nothing is stored if a lease was lost, or if a stored journal has changed since the last commit.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q

from arena.engine.desk.account import Deal
from arena.engine.trading.account import Fill
from arena.models import ChatLine, Run, Segment, Trade, Valuation
from arena.runs import checkpoints, notifications, verdicts, versions
from arena.runs.execution.active_run import FILLS_KEPT, ActiveRun
from arena.runs.execution.desk_logs import DeskLogUpdate, commit_desk_log
from submissions.models import Entry, Reason
from zorlek.lib import release, spreadsheet
from zorlek.lib.leases import LeaseLost

BATCH = 500

CASH = "USDC"


class RunUpdate(NamedTuple):
    active: ActiveRun
    fields: dict[str, Any]
    file: str  # its new journal lines in the store, if it has any

    @property
    def ends(self) -> bool:
        return bool(self.fields["status"] != Run.Status.RUNNING)

    @property
    def starts_counting(self) -> bool:
        return self.ends and self.active.counts_when_ended


def commit(
    updates: list[RunUpdate],
    desk_update: DeskLogUpdate | None,
    entry_ids: Mapping[str | None, int],
    now: datetime,
) -> None:
    """Safe to repeat. `entry_ids` has the entry of each bot at the desk."""
    try:
        with transaction.atomic():
            if ending := [update.active.run.entry_id for update in updates if update.ends]:
                # An entry is locked before its runs, as it is when a version is activated.
                list(Entry.objects.filter(pk__in=ending).select_for_update(no_key=True))
            for update in updates:
                _commit(update, entry_ids, now)
            if desk_update:
                commit_desk_log(desk_update, max(update.fields["reached_ts"] for update in updates))
    except LeaseLost:
        # An earlier try may have committed just before the connection was lost.
        active, fields, _ = updates[0]
        head = _head(fields["journal_hash"], fields["reached_ts"])
        if not Run.objects.filter(head, pk=active.run.pk, attempt=active.lease.attempt).exists():
            raise


def _head(journal_hash: str, reached_ts: int | None) -> Q:
    return Q(journal_hash=journal_hash, reached_ts=reached_ts)


def _commit(update: RunUpdate, entry_ids: Mapping[str | None, int], now: datetime) -> None:
    active, fields, file = update
    run, backlog = active.run, active.backlog
    wanted = ~Q(status__in=(Run.Status.PAUSED, Run.Status.REPLACED))
    follows = _head(run.journal_hash, run.reached_ts)
    begun = {} if run.journal_size else {"release": release.VERSION}
    active.lease.write(wanted & follows, advanced_at=now, stopped_by=None, **begun, **fields)
    if file:
        Segment.objects.create(
            run_id=run.pk,
            number=active.next_segment,
            start=run.journal_size,
            last_ts=fields["reached_ts"],
            file=file,
            journal_hash=fields["journal_hash"],
        )
    _store_book_fills(active)
    if fields["status"] == Run.Status.FINISHED:
        checkpoints.discard(run)
    elif backlog.restored_from is not None:
        # They hold the bot as it was without this restore, which a rerun would not arrive at.
        checkpoints.discard(run, Q(ts__gt=backlog.restored_from, has_bot=True))
    if fields["reason"] == Reason.RUNTIME_FAILURE and not backlog.stop and not run.counts:
        log = fields.get("log", run.log)
        if versions.fall_back(run, fields["problems"][0], log, now):
            return
    if update.starts_counting:
        verdicts.make_result(run)
    if run.counts or update.starts_counting:
        _store_results(active, entry_ids)
    if backlog.divergence and not run.is_from_another_release:
        verdicts.flag_divergence(run, backlog.divergence, now)
    if fields["out_of_time_ts"] != run.out_of_time_ts:
        notifications.out_of_time(run, fields["out_of_time_ts"], now)
    if backlog.built_afresh:
        notifications.built_afresh(run, *backlog.built_afresh, now)
    if fields["status"] == Run.Status.DISQUALIFIED:
        record = backlog.stop and backlog.stop.record
        verdicts.stop(
            run, fields["reason"], fields["problems"][0], fields["reached_ts"], record, now
        )
    elif not update.ends and fields["lost"] > max(run.lost, fields["lost_allowed"] // 2):
        notifications.nearing_the_limit(run, fields["lost"], fields["lost_allowed"], now)


def _store_book_fills(active: ActiveRun) -> None:
    run, backlog = active.run, active.backlog
    if not backlog.book_fills:
        return
    trades = [book_trade(run, number, fill) for number, fill in backlog.book_fills]
    Trade.objects.bulk_create(trades, BATCH)
    if backlog.fill_count > FILLS_KEPT:
        stored = Trade.objects.filter(run=run.pk, kind=Trade.Kind.BOOK)
        for newest_spare in stored.order_by("-pk").values_list("pk")[FILLS_KEPT : FILLS_KEPT + 1]:
            stored.filter(pk__lte=newest_spare[0]).only("pk").delete()


def _store_results(active: ActiveRun, entry_ids: Mapping[str | None, int]) -> None:
    run, backlog = active.run, active.backlog
    # Both bots record a deal. Only the one that made the offer stores it.
    offered = [deal for deal in backlog.deals if deal.offer.from_bot == active.engine.desk_id]
    Trade.objects.bulk_create([peer_trade(run, d, entry_ids[d.taker]) for d in offered], BATCH)
    whose = {"season_id": run.entry.season_id, "entry_id": run.entry_id}
    ChatLine.objects.bulk_create(
        [ChatLine(**whose, ts=ts, text=t) for ts, t in backlog.chat], BATCH
    )
    valuations = [Valuation(entry_id=run.entry_id, ts=ts, value=v) for ts, v in backlog.valuations]
    Valuation.objects.bulk_create(valuations, BATCH)


def book_trade(run: Run, number: int, fill: Fill) -> Trade:
    return _trade(run, fill, None, kind=Trade.Kind.BOOK, source_key=f"run:{run.pk}:{number}")


def peer_trade(run: Run, deal: Deal, taker_entry_id: int) -> Trade:
    """A deal as a trade row, from the side of `run`, which made the offer."""
    ts, offer = deal.ts, deal.offer
    fill = Fill(
        ts, offer.market_id, offer.side, offer.outcome, offer.size, offer.price, 0, "peer", None
    )
    return _trade(
        run,
        fill,
        deal.mid,
        kind=Trade.Kind.PEER,
        source_key=f"desk:{offer.id}",
        counterparty_id=taker_entry_id,
        message=offer.message,
    )


def _trade(run: Run, fill: Fill, mid: int | None, **fields: Any) -> Trade:
    paid = _units(fill.size * fill.price)
    cash = ([{"asset": CASH, "amount": paid, "mid": "1", "source": "cash"}], paid)
    leg = {
        "asset": f"{fill.market_id} {fill.outcome.upper()}",
        "amount": str(fill.size),
        "mid": None if mid is None else _units(mid),
        "source": "tape",
    }
    shares = ([leg], "" if mid is None else _units(fill.size * mid))
    gave, got = (cash, shares) if fill.side == "buy" else (shares, cash)
    fields |= {name: value for name, value in fill._asdict().items() if name != "key"}
    return Trade(
        season_id=run.entry.season_id,
        entry_id=run.entry_id,
        run_id=run.pk,
        gave=gave[0],
        gave_value=gave[1],
        got=got[0],
        got_value=got[1],
        **fields,
    )


def _units(millionths: int) -> str:
    return f"{spreadsheet.units(millionths).normalize():f}"
