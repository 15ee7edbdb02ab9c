"""One backtest, for the command, the library and a sweep's workers alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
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
from ratings.scoring.luck import Luck
from seasons.rules import DAY, ONE, micros
from submissions.checks.problems import Rejected
from zorlek.lib.errors import InputError
from zorlek.lib.text import printable
from zorlek.research.backtests.adjusted import Ordering, adjusted
from zorlek.research.backtests.conditions import Conditions
from zorlek.research.backtests.fills import SCHEMA, Attribution, batch_of, markouts, with_mids
from zorlek.research.bots.entrants import Entrant, missing_pins, refused_parameter
from zorlek.research.bots.hindsight import hindsight_warnings
from zorlek.research.bots.params import as_json

Document = dict[str, Any]  # what `--json` prints, with amounts in dollars

FIGURES = (
    *("calls", "lost", "fills", "rejections", "cash", "equity", "fees", "closes", "score"),
    *("unpaid", "unscored", "trading_days", "journal_hash", "replay_seconds"),
    *("tick_interval", "luck", "markets", "attribution"),
)


@dataclass(frozen=True)
class FinishedRun:
    own: Entrant
    conditions: Conditions
    done: Backtest
    log: str
    plots: dict[str, dict[str, Any]]
    valuations: list[tuple[int, int]]
    batches: list[pa.RecordBatch]  # empty unless fills were asked for
    paid: dict[str, int]  # the PnL of each traded market that paid
    ordering: Ordering

    @property
    def summary(self) -> Summary:
        return self.done.summaries[self.own.name]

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
        return Attribution(**self._pnl_parts(), markouts=after)

    @property
    def closes(self) -> list[int]:
        """Those of a warm-up are left out."""
        first_ts = self.conditions.tape.first_ts
        return self.summary.closes[
            (self.conditions.trades_from or first_ts) // DAY - first_ts // DAY :
        ]

    def _pnl_parts(self) -> dict[str, float]:
        spread, fees = self.ledger.spread, self.summary.fees
        drift = self.summary.equity - micros(self.conditions.rules.starting_cash) - spread + fees
        return {"spread": spread / ONE, "fees": fees / ONE, "drift": drift / ONE}

    def figures(self) -> Document:
        """All of the document that differs from one bot to the next."""
        summary, own = self.summary, self.own
        scored = score(micros(self.conditions.rules.starting_cash), self.closes)
        pnl = self.paid | self.ledger.open_pnl
        losses = [f"{why} Calls lost so: {count:,}." for why, count in summary.losses.items()]
        return {
            "status": "disqualified" if summary.reason else "ok",
            "reason": summary.reason,
            "problems": [summary.sentence] if summary.reason else [],
            "warnings": own.warnings + ([] if summary.reason else losses),
            "calls": summary.calls,
            "lost": summary.lost,
            "fills": summary.fills,
            "rejections": summary.rejections,
            "rejection_examples": {
                code: printable(text) for code, text in summary.rejection_examples.items()
            },
            "cash": summary.cash / ONE,
            "equity": summary.equity / ONE,
            "unpaid": summary.unpaid / ONE,
            "unscored": summary.unscored / ONE,
            "fees": summary.fees / ONE,
            "closes": [close / ONE for close in self.closes],
            "score": None if summary.reason else scored.total,
            "trading_days": summary.trading_days,
            "journal_hash": summary.journal_hash,
            "replay_seconds": self.done.seconds,
            "score_parts": None if summary.reason else asdict(scored),
            "tick_interval": summary.tick_interval,
            "luck": None if summary.reason else _luck_document(self.ledger),
            "markets": {name: pnl[name] / ONE for name in sorted(pnl, key=lambda m: (-pnl[m], m))},
            "attribution": self._pnl_parts(),
            "bot": own.name,
            "entry": own.entry,
            "params": as_json(own.package.params),
        }

    def document(self) -> Document:
        desk = _desk(self.done) if len(self.done.summaries) > 1 else None
        document: Document = {**self.figures(), **self.conditions.document, "desk": desk}
        document["warnings"] += hindsight_warnings(self.own, self.conditions.tape)
        document["attribution"]["markouts"] = [each._asdict() for each in self.attribution.markouts]
        return document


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
    ordering = Ordering()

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
        seated = players | {own.name: adjusted(players[own.name], conditions, ordering)}
        done = backtest(conditions.tape, rules, conditions.seed, seated, collect, desk_log)
    for entrant in entrants:
        summary, log = done.summaries[entrant.name], players[entrant.name].log
        if (summary.reason or summary.lost) and (
            advice := missing_pins(entrant, log) or refused_parameter(entrant, log)
        ):
            raise InputError(advice)
    player = players[own.name]
    plots = player.plots.series
    return FinishedRun(
        own, conditions, done, player.log, plots, valuations, batches, paid, ordering
    )


def equity_notes(result: Document) -> list[str]:
    """What a reader should know about a result's equity."""
    notes = []
    if unpaid := result["unpaid"]:
        notes.append(
            f"{unpaid:,.2f} of the equity is in markets that have ended and not paid. Those "
            "shares are valued at their last mark."
        )
    if unscored := result["unscored"]:
        notes.append(f"{unscored:,.2f} of the equity was gained at the desk, and does not score.")
    return notes


def refusal_document(refusal: Rejected) -> Document:
    verdict = {n: getattr(refusal, n) for n in ("status", "reason", "problems", "warnings")}
    return verdict | dict.fromkeys(FIGURES) | {"entry": refusal.entry or None}


def pnl_by_event(runs: Iterable[Document], tape: TapeSource) -> dict[str, float]:
    events: dict[str, float] = defaultdict(float)
    for run in runs:
        for market_id, pnl in run["markets"].items():
            events[event_of(market_id, tape.markets)] += pnl
    return events


def _luck_document(ledger: LedgerTotals) -> Document:
    risk = {"variance": ledger.variance, "largest_variance": ledger.largest_variance}
    return Luck(ledger.t, ledger.events).to_json() | risk


def _desk(done: Backtest) -> list[Document]:
    """Each bot's matches, their mean edge, and the rating that they would give in a season."""
    matches, played = [], {name: list[tuple[float, float]]() for name in done.summaries}
    for deal in done.deals:
        offer = deal.offer
        cash, shares = (Fraction(offer.size * price, ONE) for price in (offer.price, deal.mid))
        if match := judge(cash, shares) if offer.side == "buy" else judge(shares, cash):
            day = datetime.fromtimestamp(deal.ts, UTC).date()
            matches.append(results_file.Result(day, offer.from_bot, deal.taker, match.score))
            played[offer.from_bot].append((match.score, float(match.edge)))
            played[deal.taker].append((1 - match.score, -float(match.edge)))
    rated = {player.player: player for player in results_file.rate(matches)} if matches else {}
    return [
        {"bot": name, "reason": summary.reason, "equity": summary.equity / ONE}
        | {
            kind: sum(points == wanted for points, _ in played[name])
            for kind, wanted in (("wins", WIN), ("draws", DRAW), ("losses", LOSS))
        }
        | {"edge": fmean(edge for _, edge in played[name]) if played[name] else None}
        | {field: getattr(rated.get(name), field, None) for field in ("rating", "rd", "division")}
        for name, summary in done.summaries.items()
    ]
