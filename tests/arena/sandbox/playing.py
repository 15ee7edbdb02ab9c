"""A bot's source through the real engine, on a few seconds of one market."""

import io
import re
from textwrap import dedent, indent

from arena.engine.run import Run
from arena.sandbox.inprocess import InProcessBot
from arena.sandbox.player import SandboxedBot
from arena.tape.memory import tape_of
from seasons.rules import Rules
from submissions.checks.package import load
from submissions.checks.zips import zip_files

ORDER = "from zorlek.sdk import Order\n"
START = 1_000_000
OPENING = {"ts": START, "end_ts": START, "seed": 7, "rules": {}, "bot_id": "bot", "history": []}


def source_of(body, top=""):
    """`body` is that of on_tick."""
    lines = indent(dedent(body).strip(), " " * 8)
    return f"{dedent(top).strip()}\nclass Bot:\n    def on_tick(self, state):\n{lines}\n"


def package_of(body, top="", **files):
    return load(zip_files({"bot.py": source_of(body, top), **files}))


def short_tape(seconds):
    rows = [
        {"ts": START + n, "market_id": "m", "bid": 0.4 + n % 5 / 100, "ask": 0.46}
        for n in range(seconds)
    ]
    return tape_of(rows)


def sandboxed(package, timeout=30, lock="", **options):
    return SandboxedBot(package, lock, Rules.parse({"tick_timeout_s": timeout}), **options)


def saved(bot):
    file = io.BytesIO()
    bot.save(file)
    return file


def printed(bot):
    """Its log without the times."""
    return re.sub(r"(?m)^\[[\d :-]{19}\] ", "", bot.log)


def play(player, seconds=3, seed=7, **options):
    with player:
        run = Run(short_tape(seconds), Rules(), seed, player, **options)
        list(run.play())
    return run.summary()


def both(package, lock=""):
    inside, here = sandboxed(package, lock=lock), InProcessBot(package)
    return play(inside, seconds=5), play(here, seconds=5), printed(inside), printed(here)
