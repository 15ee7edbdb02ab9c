"""The message for a bot's death or violation. It is public, so it has no text from the bot."""

import json
import re
from collections.abc import Mapping

from arena.engine.calls.player import Killed, Violation
from arena.sandbox.errors import NoSandbox
from zorlek.lib.errors import PlatformError

BREAKOUT = "sandbox_breakout"
VIOLATIONS = {
    "lookahead": ("lookahead", "The bot asked for a tick later than the clock"),
    "network": (BREAKOUT, "The bot tried to open a network connection"),
    "write": (BREAKOUT, "The bot tried to write outside /tmp"),
    "subprocess": (BREAKOUT, "The bot tried to start a subprocess"),
    "import": (BREAKOUT, "The bot imported {module}, which is not on the allow-list,"),
}
KILLS = {"memory": "The bot ran out of memory", "exit": "The bot exited"}
# bubblewrap reports a death by signal as 128 plus its number.
KILLED_FROM_OUTSIDE, KILLED_BY_SECCOMP = 128 + 9, 128 + 31


def ending(kind: str, place: tuple[str, int] | None, module: str = "") -> Killed | Violation:
    where = f" at {place[0]}, line {place[1]}" if place else ""
    if kind in KILLS:
        return Killed(kind, f"{KILLS[kind]}{where}.")
    reason, words = VIOLATIONS[kind]
    named = re.fullmatch(r"(zorlek\.)?\w{1,40}", module, re.ASCII)
    sentence = words.format(module=module if named else "a package") + where
    return Violation(reason, sentence.removesuffix(",") + ".")


def from_notice(notice: bytes, files: Mapping[str, bytes]) -> Killed | Violation:
    """A notice comes from the bot's own process, so every part of it is checked."""
    try:
        fields = json.loads(notice)
    except (ValueError, RecursionError):
        return garbled()
    match fields:
        case [str(kind), place, str() | None as module] if kind in KILLS or kind in VIOLATIONS:
            match place:
                case [str(file), int(line)] if file in files and 0 < line <= len(files[file]):
                    return ending(kind, (file, line), module or "")
            return ending(kind, None, module or "")
    return garbled()


def from_status(status: int | None) -> Killed | Violation | PlatformError:
    """For a process that left no notice. None means that it closed its pipe but still runs."""
    if status == KILLED_FROM_OUTSIDE:
        return PlatformError("The sandbox was killed from outside, perhaps for lack of memory.")
    if status == KILLED_BY_SECCOMP:
        return ending("subprocess", None)
    if status is None:
        return garbled()
    return Killed("exit", "The bot's process crashed." if status > 128 else "The bot exited.")


def never_started(said: str) -> PlatformError:
    """`said` is the last line from bubblewrap or the harness. No code of the bot's has run."""
    if said.startswith("bwrap: Unknown option"):
        return NoSandbox(f"The sandbox needs bubblewrap 0.7 or later ({said}).")
    message = f"The sandbox did not start: {said or 'it gave no reason'}."
    if said.startswith("bwrap:") and re.search("permitted|permission|namespace", said, re.I):
        hint = "This system may forbid user namespaces: see the deploying guide."
        return NoSandbox(f"{message} {hint}")
    return PlatformError(message)


def garbled() -> Killed:
    return Killed("exit", "The bot tampered with its connection to the engine.")
