"""Short runs for tests to read."""

from types import SimpleNamespace

from arena.engine.journal import records
from arena.engine.run import Run
from arena.tape.memory import tape_of
from seasons.rules import Rules
from tests.support.players import Scripted, Seated


def row(ts, bid=0.4, ask=0.5, market_id="m", **more):
    return {"ts": ts, "market_id": market_id, "bid": bid, "ask": ask, **more}


def rules_with(settings):
    """Today's defaults, with any setting that a stored run can have."""
    return Rules.stored(Rules().to_json() | (settings or {}))


def play(rows, script=None, *, last_ts=None, interval=1, rules=None, **options):
    tape = tape_of(rows, last_ts=last_ts)
    bot = Scripted(script, interval)
    player = Seated(lambda: bot)
    run = Run(tape, rules_with(rules), 7, player, **options)
    run.advance(tape.last_ts)
    progress = run.take()
    lines = progress.journal.splitlines(keepends=True)
    return SimpleNamespace(
        run=run,
        tape=tape,
        player=player,
        states=bot.states,
        summary=run.summary(),
        progress=progress,
        lines=lines,
        fills=[(f.ts, f.side, f.outcome, f.size, f.price, f.fee, f.role) for f in progress.fills],
        codes=[r.code for state in bot.states.values() for r in state.rejections],
        records=lambda *kinds: list(records(lines, *kinds)),
    )
