"""Builds a bundle's bot in the sandbox, with the package versions that its run had."""

import re
from dataclasses import replace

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
    return SandboxedBot(
        replace(package, params=manifest.params), lock, Rules.stored(manifest.rules), replay=True
    )


def pins_for(package: Package, runtime: str) -> dict[str, str]:
    """The bundle's lock is untrusted, so it only picks versions of packages that the bot needs."""
    needed = with_dependencies(package.pins)
    locked = {name: version for name, version in _PIN.findall(runtime) if name in needed}
    return locked | dict(package.pins)
