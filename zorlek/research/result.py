"""What `backtest --json` prints. Amounts are in dollars."""

from dataclasses import asdict
from fractions import Fraction
from typing import Any

from arena.backtest import Backtest
from arena.engine.desk_account import Deal
from arena.tape.block import TapeSource
from arena.tape.summary import provenance
from ratings.scoring.composite import score
from ratings.scoring.edge import judge
from seasons.rules import ONE, Rules, micros
from submissions.checks.problems import Rejected
from zorlek.research.entrants import Entrant

Result = dict[str, Any]

_FIGURES = (
    *("calls", "lost", "fills", "rejections", "cash", "equity", "fees", "closes", "score"),
    *("trading_days", "journal_hash", "replay_seconds"),
)


def of_refusal(refusal: Rejected) -> Result:
    verdict = {
        name: getattr(refusal, name) for name in ("status", "reason", "problems", "warnings")
    }
    return verdict | dict.fromkeys(_FIGURES)


def of_run(done: Backtest, own: Entrant, tape: TapeSource, rules: Rules, seed: int) -> Result:
    summary = done.summaries[own.name]
    scored = score(micros(rules.starting_cash), summary.closes)
    losses = [f"{sentence} Calls lost so: {count:,}." for sentence, count in summary.losses.items()]
    return {
        "status": "disqualified" if summary.reason else "ok",
        "reason": summary.reason,
        "problems": [summary.sentence] if summary.reason else [],
        "warnings": own.warnings + ([] if summary.reason else losses),
        "calls": summary.calls,
        "lost": summary.lost,
        "fills": summary.fills,
        "rejections": summary.rejections,
        "cash": summary.cash / ONE,
        "equity": summary.equity / ONE,
        "fees": summary.fees / ONE,
        "closes": [close / ONE for close in summary.closes],
        "score": scored.total,
        "trading_days": summary.trading_days,
        "journal_hash": summary.journal_hash,
        "replay_seconds": done.seconds,
        "score_parts": asdict(scored),
        "bot": own.name,
        "seed": seed,
        "rules": rules.to_json(),
        "tape": {
            "first_ts": tape.first_ts,
            "last_ts": tape.last_ts,
            "markets": len(tape.markets),
            **provenance(tape),
        },
        "desk": _desk(done) if len(done.summaries) > 1 else None,
    }


def _desk(done: Backtest) -> list[Result]:
    bots: dict[str, Result] = {
        name: {"bot": name, "reason": summary.reason, "equity": summary.equity / ONE}
        | {"wins": 0, "draws": 0, "losses": 0}
        for name, summary in done.summaries.items()
    }
    for deal in done.deals:
        if (points := _offerers_score(deal)) is not None:
            for name, own_points in ((deal.offer.from_bot, points), (deal.taker, 1 - points)):
                bots[name][("losses", "draws", "wins")[int(own_points * 2)]] += 1
    return list(bots.values())


def _offerers_score(deal: Deal) -> float | None:
    offer = deal.offer
    cash, shares = (Fraction(offer.size * price, ONE) for price in (offer.price, deal.mid))
    match = judge(cash, shares) if offer.side == "buy" else judge(shares, cash)
    return match.score if match else None
