"""One backtest, for the command, the library and a sweep's workers alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from statistics import fmean
from typing import IO, Any

import pyarrow as pa

from arena.backtest import Backtest, backtest
from arena.engine.results import LedgerTotals, Progress, Summary
from arena.tape.block import TapeSource, event_of
from ratings.scoring import results_file
from ratings.scoring.composite import score
from ratings.scoring.edge import DRAW, LOSS, WIN, judge
from seasons.rules import DAY, ONE, micros
from zorlek.lib.errors import InputError
from zorlek.lib.figures import utc_date
from zorlek.lib.text import printable
from zorlek.research.backtests.adjusted import OrderActivity, adjusted
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.figures import BacktestResult, DeskRecord, Figures, RunLuck
from zorlek.research.backtests.fills import SCHEMA, Attribution, batch_of, markouts, with_mids
from zorlek.research.bots.entrants import Entrant, missing_pins, refused_parameter
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.bots.params import as_json


@dataclass(frozen=True)
class FinishedRun:
    own: Entrant
    conditions: Conditions
    backtest: Backtest
    log: str
    plots: dict[str, dict[str, Any]]
    valuations: list[tuple[int, int]]
    batches: list[pa.RecordBatch]  # empty unless fills were asked for
    paid: dict[str, int]  # the PnL of each traded market that paid
    activity: OrderActivity

    @property
    def summary(self) -> Summary:
        return self.backtest.summaries[self.own.name]

    @property
    def ledger(self) -> LedgerTotals:
        assert self.summary.ledger, "a backtest is never restored"
        return self.summary.ledger

    @cached_property
    def fills(self) -> pa.Table:
        """With their keys and mids, in millionths."""
        table = pa.Table.from_batches(self.batches, SCHEMA)
        return with_mids(table, self.conditions.tape)

    @cached_property
    def attribution(self) -> Attribution:
        after = markouts(self.fills, self.conditions.tape, self.summary.reached_ts)
        return replace(self._pnl_parts(), markouts=after)

    @property
    def closes(self) -> list[int]:
        """The daily closes, without those of a warm-up."""
        first_ts = self.conditions.tape.first_ts
        return self.summary.closes[
            (self.conditions.trades_from or first_ts) // DAY - first_ts // DAY :
        ]

    def _pnl_parts(self) -> Attribution:
        pnl = self.summary.equity - micros(self.conditions.rules.starting_cash)
        return Attribution.of(pnl, self.ledger.spread, self.summary.fees)

    def figures(self) -> Figures:
        summary, own, ledger = self.summary, self.own, self.ledger
        scored = score(micros(self.conditions.rules.starting_cash), self.closes)
        pnl = self.paid | ledger.open_pnl
        luck = RunLuck(
            ledger.t,
            ledger.events,
            variance=ledger.variance,
            largest_variance=ledger.largest_variance,
        )
        return Figures(
            status="disqualified" if summary.reason else "ok",
            reason=summary.reason,
            problems=[summary.sentence] if summary.reason else [],
            warnings=own.warnings + ([] if summary.reason else summary.loss_sentences),
            calls=summary.calls,
            lost=summary.lost,
            fills=summary.fills,
            rejections=summary.rejections,
            rejection_examples={
                code: printable(text) for code, text in summary.rejection_examples.items()
            },
            cash=summary.cash / ONE,
            equity=summary.equity / ONE,
            unpaid=summary.unpaid / ONE,
            unscored=summary.unscored / ONE,
            fees=summary.fees / ONE,
            closes=[close / ONE for close in self.closes],
            score=None if summary.reason else scored.total,
            trading_days=summary.trading_days,
            journal_hash=summary.journal_hash,
            replay_seconds=self.backtest.seconds,
            score_parts=None if summary.reason else scored,
            tick_interval=summary.tick_interval,
            luck=None if summary.reason else luck,
            markets={name: pnl[name] / ONE for name in sorted(pnl, key=lambda m: (-pnl[m], m))},
            attribution=self._pnl_parts(),
            bot=own.name,
            entry=own.entry,
            params=as_json(own.package.params),
        )

    def result(self) -> BacktestResult:
        """With the markouts and the check for hindsight, which a sweep's runs leave out."""
        figures = self.figures()
        warnings = figures.warnings + hindsight_warnings(self.own, self.conditions.tape)
        return BacktestResult(
            replace(figures, warnings=warnings, attribution=self.attribution),
            self.conditions.setup,
            _desk(self.backtest) if len(self.backtest.summaries) > 1 else None,
        )


def run_backtest(
    entrants: Sequence[Entrant],
    conditions: Conditions,
    *,
    journal: IO[bytes] | None = None,
    desk_log: IO[bytes] | None = None,
    keep_fills: bool = True,
    on_progress: Callable[[int], object] = lambda ts: None,
) -> FinishedRun:
    """The first entrant is the builder's own, and any others meet it at the desk."""
    own, rules = entrants[0], conditions.rules
    batches, valuations = [], []
    paid: dict[str, int] = {}
    activity = OrderActivity()

    def collect(ts: int, progress: Progress) -> None:
        if journal:
            journal.write(progress.journal)
        if keep_fills and progress.fills:
            batches.append(batch_of(progress.fills))
        valuations.extend(progress.valuations)
        paid.update(progress.paid)
        on_progress(ts)

    players = {each.name: each.player(rules) for each in entrants}
    with ExitStack() as stack:
        for player in players.values():
            stack.callback(player.close)
        adjusted_players = players | {own.name: adjusted(players[own.name], conditions, activity)}
        done = backtest(
            conditions.tape, rules, conditions.seed, adjusted_players, collect, desk_log
        )
    for entrant in entrants:
        summary, log = done.summaries[entrant.name], players[entrant.name].log
        if (summary.reason or summary.lost) and (
            advice := missing_pins(entrant, log) or refused_parameter(entrant, log)
        ):
            raise InputError(advice)
    player = players[own.name]
    plots = player.plots.series
    return FinishedRun(
        own, conditions, done, player.log, plots, valuations, batches, paid, activity
    )


def pnl_by_event(runs: Iterable[Figures], tape: TapeSource) -> dict[str, float]:
    events: dict[str, float] = defaultdict(float)
    for run in runs:
        for market_id, pnl in run.markets.items():
            events[event_of(market_id, tape.markets)] += pnl
    return events


def _desk(done: Backtest) -> list[DeskRecord]:
    """Each bot's matches, their mean edge, and the rating that they would give in a season."""
    matches, played = [], {name: list[tuple[float, float]]() for name in done.summaries}
    for deal in done.deals:
        offer = deal.offer
        cash, shares = (Fraction(offer.size * price, ONE) for price in (offer.price, deal.mid))
        if match := judge(cash, shares) if offer.side == "buy" else judge(shares, cash):
            day = utc_date(deal.ts)
            matches.append(results_file.Result(day, offer.from_bot, deal.taker, match.score))
            played[offer.from_bot].append((match.score, float(match.edge)))
            played[deal.taker].append((1 - match.score, -float(match.edge)))
    rated = {player.player: player for player in results_file.rate(matches)} if matches else {}
    records = []
    for name, summary in done.summaries.items():
        points, player = [points for points, _ in played[name]], rated.get(name)
        records.append(
            DeskRecord(
                name,
                summary.reason,
                summary.equity / ONE,
                wins=points.count(WIN),
                draws=points.count(DRAW),
                losses=points.count(LOSS),
                edge=fmean(edge for _, edge in played[name]) if points else None,
                rating=player.rating if player else None,
                rd=player.rd if player else None,
                division=player.division if player else None,
            )
        )
    return records
