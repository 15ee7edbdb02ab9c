"""The sandbox's one process: sets the bot up, then answers calls until the pipe closes."""

import faulthandler
import os
import signal
import site
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from zorlek.sdk.harness.bar_requests import bars_from_host
from zorlek.sdk.harness.calls import answer_calls
from zorlek.sdk.harness.checkpoint import Checkpointer, Unsaved
from zorlek.sdk.harness.confinement import confine
from zorlek.sdk.harness.determinism import TapeClock, seed_generators
from zorlek.sdk.harness.guards import install_guard
from zorlek.sdk.harness.layout import FOLDER, RUNTIME
from zorlek.sdk.harness.loader import alias_classes_in_main, build_bot, search_paths
from zorlek.sdk.harness.log_times import stamp_streams
from zorlek.sdk.harness.notices import Notifier
from zorlek.sdk.harness.pipes import HELLO, SAVE, read_frame, write_all
from zorlek.sdk.harness.sleep import SleepSkipper
from zorlek.sdk.session import Session
from zorlek.sdk.wire import MAX_TEXT, encode


def main(requests: int, replies: int) -> None:
    _, _, setup = read_frame(requests)
    notifier = Notifier(replies)
    setup["opening"]["bars"] = bars_from_host(requests, replies)
    session = Session(setup.pop("opening"), FOLDER, partial(notifier.stop, "lookahead"))
    _unpack(setup.pop("files"))
    checkpointer = Checkpointer(session)
    _prepare_interpreter(setup, session)
    confine(setup["seccomp"])
    install_guard(notifier, setup["importable"])
    # Whatever fails before this first line is the platform's fault, and costs the bot nothing.
    os.write(replies, HELLO)
    read_frame(requests)
    try:
        write_all(replies, session.start(partial(build_bot, FOLDER, *setup["entry"])) + b"\n")
        while command := answer_calls(requests, replies, session.call):
            name, data = command
            if name == SAVE:
                write_all(replies, _saved(checkpointer))
                continue
            checkpointer.restore(data)
            del command, data  # a checkpoint is large
            write_all(replies, b"\n")
        os._exit(0)
    except BaseException as error:
        notifier.ended(error)


def _saved(checkpointer: Checkpointer) -> bytes:
    try:
        saved = checkpointer.save()
    except Unsaved as why:
        return encode({"error": str(why)[:MAX_TEXT]}).encode() + b"\n"
    return b'{"saved":%d}\n' % len(saved) + saved


def _unpack(files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(FOLDER, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    os.chdir(FOLDER)


def _prepare_interpreter(setup: dict[str, Any], session: Session) -> None:
    sys.path[:] = [*search_paths(FOLDER, setup["paths"]), *sys.path, RUNTIME]
    sys.argv[:] = setup["entry"][:1]
    # As in a fresh interpreter, the bot's own module wins over one that only we had imported.
    for name in [name for name in sys.modules if name.partition(".")[0] in setup["shadows"]]:
        del sys.modules[name]
    site.setquit()
    sys.stdout.reconfigure(line_buffering=True, errors="replace")  # type: ignore[union-attr]
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # the host asks where a bot is stuck, then kills it
    seed_generators(session.seed)
    stamp_streams(session)
    never_undone = ExitStack()
    TapeClock(session).install(never_undone)
    sleep = SleepSkipper()
    sleep.install(never_undone)
    sleep.install_clocks(never_undone)
    alias_classes_in_main(never_undone, FOLDER)


main(*map(int, sys.argv[1:]))
