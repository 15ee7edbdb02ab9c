"""The audit hook that gives a breakout its sentence and line. The kernel has already barred it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from zorlek.sdk.harness.imports import ImportGuard
from zorlek.sdk.harness.network import NetworkGuard
from zorlek.sdk.harness.notices import Notifier
from zorlek.sdk.harness.processes import ProcessGuard
from zorlek.sdk.harness.writes import WriteGuard


def install_guard(notifier: Notifier, importable: Iterable[str]) -> None:
    checks: dict[str, Callable[..., object]] = {
        **NetworkGuard(notifier).checks,
        **ProcessGuard(notifier).checks,
        **WriteGuard(notifier).checks,
    }

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](*arguments)

    sys.meta_path.append(ImportGuard(notifier, importable))
    sys.addaudithook(hook)
