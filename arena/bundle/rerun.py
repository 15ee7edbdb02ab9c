"""The bot itself, in the sandbox and on the versions that its run had."""

import re

from arena.bundle.manifest import RunManifest
from arena.sandbox import runtimes
from arena.sandbox.player import SandboxedBot
from arena.sandbox.selftest import self_test
from seasons.rules import Rules
from submissions.checks.package import Package
from submissions.checks.requirements import with_dependencies

_PIN = re.compile(r"^([a-z0-9-]+)==([0-9][0-9a-z.]*)\b", re.MULTILINE)


def sandboxed(package: Package, manifest: RunManifest) -> SandboxedBot:
    self_test()
    lock = runtimes.resolve(pins_for(package, manifest.runtime))
    return SandboxedBot(package, lock, Rules.parse(manifest.rules), replay=True)


def pins_for(package: Package, runtime: str) -> dict[str, str]:
    """A stranger's lock is never installed: it only chooses versions of what the bot needs."""
    needed = with_dependencies(package.pins)
    locked = {name: version for name, version in _PIN.findall(runtime) if name in needed}
    return locked | dict(package.pins)
