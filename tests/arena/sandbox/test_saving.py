"""Saving and restoring a bot, the sleep that is skipped, and what the trial says of them."""

import pytest

from arena.engine.calls.player import Killed
from arena.engine.calls.replies import Failed
from arena.sandbox import usage
from arena.trial import try_package
from submissions.checks.zips import zip_files
from tests.arena.sandbox.playing import (
    OPENING,
    START,
    package_of,
    printed,
    sandboxed,
    saved,
    source_of,
)
from tests.support.waiting import wait_for

HELD = {
    "a lock and a layout": "import struct, threading\nx = threading.Lock(), struct.Struct('i')",
    "an enum and a dataclass": """
        import dataclasses, enum
        class Side(enum.Enum):
            UP = 1
        @dataclasses.dataclass(slots=True)
        class Row:
            side: Side
            seen: list = dataclasses.field(default_factory=list)
        x = Row(Side.UP)
    """,
    "a cache and a logger": """
        import functools, logging
        @functools.cache
        def x(n): return n
        log = logging.getLogger("bot")
    """,
    "an abstract class": """
        import abc, typing
        T = typing.TypeVar("T")
        class Signal(abc.ABC, typing.Generic[T]):
            n = 0
    """,
    "a function that calls itself": """
        def make():
            def f(n): return n and f(n - 1)
            return f
        x = make()
    """,
    "streams and clocks": """
        from os import environ
        from sys import stdout
        from time import sleep, strftime
    """,
    "a file that was closed": "with open('bot.py') as x: text = x.read()",
}
COUNT = "self.n = getattr(self, 'n', 0) + 1\nprint('call', self.n)"


@pytest.mark.parametrize("name", HELD)
def test_what_bots_often_hold_can_be_restored(name):
    package = package_of(COUNT, HELD[name])
    with sandboxed(package) as first, sandboxed(package, replay=True) as second:
        first.build(START, OPENING)
        first.call(START, b"", None)
        second.restore(START, OPENING, saved(first))
        second.restore(START, OPENING, saved(second))
        assert second.call(START + 1, b"", None) == b""
        assert printed(second) == "call 2\n"


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        ("self.noise = os.urandom(34 << 20)", "self.noise is over 32 MB when compressed."),
        ("self.zeros = bytes(257 << 20)", "self.zeros is over 256 MB."),
        ("open('big', 'wb').write(os.urandom(34 << 20))", "files in /tmp, its state is over 32 MB"),
        ("self.db = Bot(); self.db.link = sqlite3.connect(':memory:')", "self.db.link cannot be"),
        ("Bot.rows = (n for n in ())", "Bot.rows cannot be saved"),
    ],
)
def test_a_refusal_names_its_cause_and_the_bot_lives_on(body, sentence):
    with sandboxed(package_of(f"if state.ts == {START}: {body}", "import os, sqlite3")) as bot:
        bot.build(START, OPENING)
        bot.call(START, b"", None)
        with pytest.raises(Failed, match=sentence):
            saved(bot)
        assert bot.call(START + 1, b"", None) == b""


def test_a_checkpoint_does_not_refill_the_budget():
    spin = "end = time.process_time() + 0.3\nwhile time.process_time() < end: pass"
    with sandboxed(package_of(spin, "import time"), timeout=1) as bot:
        bot.build(START, OPENING)
        with pytest.raises(Killed, match="overspent"):
            [(bot.call(START, b"", None), saved(bot)) for _ in range(20)]


def test_sleep_never_waits_but_moves_the_monotonic_clock():
    body = "before = time.monotonic()\nsleep(3600)\nprint(int(time.monotonic() - before) // 3600)"
    with sandboxed(package_of(body, "import time\nfrom time import sleep")) as bot:
        bot.build(START, OPENING)
        assert bot.call(START, b"", None) == b""
        assert printed(bot) == "1\n"


DRIP = """
import os, threading, time
source, sink = os.pipe()
def drip():
    while os.write(sink, b"."): time.sleep(0.01)
threading.Thread(target=drip, daemon=True).start()
"""


@pytest.mark.parametrize("body", ["threading.Event().wait(0.01)", "os.read(source, 99)"])
def test_short_waits_on_a_lock_or_a_pipe_of_its_own_are_counted(body):
    with sandboxed(package_of(body, DRIP)) as bot:
        bot.build(START, OPENING)
        for _ in range(1000):
            bot.call(START, b"", None)
            if (spent := bot.spent).waited > 0.25:
                break
    assert bot.spent.waited >= spent.waited > 0.25


def test_waiting_for_its_next_call_is_not_counted():
    with sandboxed(package_of("pass", "import os\nunused = os.pipe()")) as bot:
        bot.build(START, OPENING)
        wait_for(lambda: usage.is_asleep(bot.pid), "it to wait")
        assert not usage.is_waiting(bot.pid)


HIDE = "vars(math)['n'] = getattr(math, 'n', 0) + 1\n"  # where no checkpoint looks
ORDER = "return [Order.buy('trial-steady', 1 + {} % 9)]"


@pytest.mark.parametrize(
    ("top", "body", "warning"),
    [
        ("f = lambda n=[]: n.append(1) or len(n)", ORDER.format("f()"), None),
        ("", "self.rows = (n for n in ())", "self.rows cannot be saved"),
        ("import math", HIDE + ORDER.format("math.n"), "other orders once"),
    ],
)
def test_the_trial_warns_of_a_bot_that_does_not_survive_a_checkpoint(top, body, warning):
    source = source_of(body, f"from zorlek.sdk import Order\n{top}")
    verdict = try_package(zip_files({"bot.py": source}))
    found = [each for each in verdict.warnings if "checkpoint" in each]
    assert (verdict.status, len(found)) == ("ok", bool(warning))
    assert all(warning in each for each in found)
