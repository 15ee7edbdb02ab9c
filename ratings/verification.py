"""Verify a run's bundle, including its score and matches, without a server."""

import math
from collections.abc import Callable
from typing import Any

from arena.algorand.recompute import recompute
from arena.bundle.manifest import EVIDENCE, ChainManifest, RunManifest, evidence_hash
from arena.bundle.reader import Bundle
from arena.bundle.verification import Differs, Hashes, check_published, check_run, check_tape
from arena.engine.calls.player import Player
from arena.tape.block import TapeSource
from ratings.scoring import composite, edge
from ratings.scoring.luck import Luck, luck_of
from ratings.scoring.pair_cap import PairCap
from seasons.rules import ONE, Rules, micros
from zorlek.lib.errors import InputError

MAX_EVIDENCE = 1 << 30
RESULTS = {edge.WIN: "win", edge.DRAW: "draw", edge.LOSS: "loss"}


def verify_run(
    bundle: Bundle,
    manifest: RunManifest,
    tape: TapeSource,
    bot: Player | None = None,
    hashes: Hashes | None = None,
    on_progress: Callable[[int], object] = lambda ts: None,
) -> dict[str, Any]:
    """The recomputed result in whole units. Raises `Differs` at the first difference."""
    if manifest.tape is None:
        raise InputError(f"{bundle.name} does not say which tape it ran on.")
    check_tape(tape, manifest.tape)
    summary = check_run(manifest, tape, bundle.journal(), bot, on_progress, bundle.desk_log())
    rules = Rules.stored(manifest.rules)
    cash = micros(rules.starting_cash)
    score = composite.score(cash, summary.closes).total
    if manifest.score is not None and not math.isclose(score, manifest.score, abs_tol=1e-9):
        raise Differs(f"The score is given as {manifest.score}, but the closes give {score}.")
    if manifest.luck_t is not None and (ledger := summary.ledger):
        given = Luck(manifest.luck_t, manifest.luck_events or 0)
        if given.events != ledger.events or not math.isclose(given.t, ledger.t, abs_tol=1e-9):
            raise Differs(
                f"The luck figure is given as t = {given.t} over {given.events} events, but the "
                f"fills give {ledger.t} over {ledger.events}."
            )
    return {
        "run_status": summary.status,
        "reason": summary.reason,
        "reached_ts": summary.reached_ts,
        "calls": summary.calls,
        "lost": summary.lost,
        "fills": summary.fills,
        "cash": summary.cash / ONE,
        "unpaid": summary.unpaid / ONE,
        "unscored": summary.unscored / ONE,
        "equity": summary.equity / ONE,
        "fees": summary.fees / ONE,
        "pnl": (summary.equity - cash) / ONE,
        "closes": [close / ONE for close in summary.closes],
        "score": None if summary.is_disqualified else score,
        "luck": luck.to_json() if (luck := luck_of(summary)) else None,
        "release": manifest.release,
        "preset": rules.label,
        "trading_days": summary.trading_days,
        "journal_hash": summary.journal_hash,
        "tape_sha256": manifest.tape.sha256,
        "seed_sha256": manifest.seed_sha256,
        "package_sha256": manifest.package_sha256,
        "bot_rerun": bot is not None,
        "published": check_published(manifest, hashes) if hashes else [],
    }


def verify_chain(bundle: Bundle, manifest: ChainManifest) -> dict[str, Any]:
    evidence = bundle.document(EVIDENCE, MAX_EVIDENCE)
    found = recompute(evidence)
    if found.difference:
        raise Differs(found.difference, found.ts)
    if evidence_hash(evidence) != manifest.evidence_sha256:
        raise Differs(f"{EVIDENCE} was changed, though in nothing that its results rest on.")
    rules = Rules.stored({"max_pair_matches": evidence.get("max_pair_matches", 0)})
    cap = PairCap(rules.max_pair_matches)
    return {
        "address": evidence["address"],
        "pnl": found.pnl / ONE,
        "matches": [_judged(match, cap) for match in found.matches],
    }


def _judged(match: dict[str, Any], cap: PairCap) -> dict[str, Any]:
    result = edge.judge(match["gave_value"], match["got_value"])
    return {
        **{name: match[name] for name in ("ts", "round", "counterparty")},
        "edge": float(result.edge) if result else None,
        "result": RESULTS[result.score]
        if result and cap.admits("", match["counterparty"])
        else None,
    }
