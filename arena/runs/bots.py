"""A stored version, in the sandbox."""

from arena.models import Run
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from submissions.checks import package
from zorlek import store


def bot_of(run: Run, *, replay: bool) -> SandboxedBot:
    self_test()  # no process runs a bot before it has seen the sandbox hold
    version = run.version
    loaded = package.load(store.get(version.package))
    return SandboxedBot(loaded, version.lock, run.entry.season.rules, replay=replay)
