"""The clock and the seeds that make one run like the next."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from zorlek.sdk.session import Session


class TapeClock:
    """Stands in for `time.time` and `time.time_ns`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def time(self) -> float:
        return float(self._session.ts)

    def time_ns(self) -> int:
        return self._session.ts * 10**9


def numpy_seed(seed: int) -> list[int]:
    """numpy's global generator takes 32 bits at a time."""
    return [seed & 0xFFFFFFFF, seed >> 32 & 0xFFFFFFFF]


def seed_generators(seed: int) -> None:
    random.seed(seed)
    sys.meta_path.insert(0, _NumpySeeder(seed))


class _NumpySeeder:
    """Seeds `numpy.random` as it is imported, so that a bot without it pays nothing."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(numpy_seed(self._seed))

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec
