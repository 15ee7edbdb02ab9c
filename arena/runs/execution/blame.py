"""Decides whether a disqualification that follows a restore is the bot's fault or ours.

A checkpoint can miss some state. The bot is blamed only if it also fails without the restore.
"""

import time
from collections.abc import Callable, Iterable

from arena.engine.calls.player import KILLS
from arena.engine.journal import records
from arena.engine.replay.replay import Replay
from arena.models import Run
from arena.sandbox.player import SandboxedBot
from arena.tape.block import TapeSource


def caused_by_restore(
    run: Run,
    tape: TapeSource,
    journal: Callable[[], Iterable[bytes]],
    desk_log: Iterable[bytes],
    bot: SandboxedBot,
    limit: float,
) -> bool:
    """`journal` ends in the disqualification. `bot` is a spare one, and has `limit` seconds."""
    built_ts, killed = _restored_builds(journal())
    if built_ts is None or killed:
        return killed
    rules, started = run.entry.season.rules, time.thread_time()
    replay = Replay(tape, rules, run.seed, journal(), bot=bot, bot_from=built_ts, desk_log=desk_log)
    for _ in replay.play():
        is_late = sum(bot.spent) + time.thread_time() - started > limit
        if replay.divergence or (is_late and replay.run.status == "running"):
            return True
    return False


def _restored_builds(journal: Iterable[bytes]) -> tuple[int | None, bool]:
    """Since the last reinstatement: the first build to be restored, and whether one was killed.

    A replay takes a kill from the journal on trust, so it cannot show who is to blame for one.
    """
    first_restored_ts = built_ts = None
    restored = killed = False
    is_down = False  # from such a kill, whose lost calls go on after a reinstatement
    for record in records(journal, "built", "restored", "lost", "reinstated"):
        if record["is"] == "built":
            built_ts, restored, is_down = record["ts"], False, False
        elif record["is"] == "restored":
            restored = True
            if first_restored_ts is None:
                first_restored_ts = built_ts
        elif record["is"] == "reinstated":
            first_restored_ts, killed = None, False
        elif restored and record["cause"] in KILLS:
            killed = is_down = True
    return first_restored_ts, killed or is_down
