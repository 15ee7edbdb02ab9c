"""Decides whether a disqualification that follows a restore is the bot's fault or ours.

A checkpoint can miss some state. The bot is blamed only if it also fails without the restore.
"""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from arena.engine.calls.player import KILLS
from arena.engine.journal import records
from arena.engine.replay.replay import Replay
from arena.models import Run
from arena.sandbox.player import SandboxedBot
from arena.tape.block import TapeSource


class Suspects(NamedTuple):
    """What a journal says of the restores since the run was last reinstated."""

    built_ts: int | None  # the first build that was restored
    killed: bool  # a restored bot was killed, which a replay would take from the journal on trust


def caused_by_restore(
    run: Run,
    tape: TapeSource,
    journal: Callable[[], Iterable[bytes]],
    desk_log: Iterable[bytes],
    bot: SandboxedBot,
    limit: float,
) -> bool:
    """`journal` ends in the disqualification. `bot` is a spare one, and has `limit` seconds."""
    built_ts, killed = _suspects(journal())
    if built_ts is None or killed:
        return killed
    rules, started = run.entry.season.rules, time.thread_time()
    replay = Replay(tape, rules, run.seed, journal(), bot=bot, bot_from=built_ts, desk_log=desk_log)
    for _ in replay.play():
        is_late = sum(bot.spent) + time.thread_time() - started > limit
        if replay.divergence or (is_late and replay.run.status == "running"):
            return True
    return False


def _suspects(journal: Iterable[bytes]) -> Suspects:
    found, built_ts, restored = Suspects(None, False), None, False
    is_down = False  # from such a kill, whose lost calls go on after a reinstatement
    for record in records(journal, "built", "restored", "lost", "reinstated"):
        if record["is"] == "built":
            built_ts, restored, is_down = record["ts"], False, False
        elif record["is"] == "restored":
            restored = True
            if found.built_ts is None:
                found = found._replace(built_ts=built_ts)
        elif record["is"] == "reinstated":
            found = Suspects(None, False)
        elif restored and record["cause"] in KILLS:
            found, is_down = found._replace(killed=True), True
    return found._replace(killed=found.killed or is_down)
