"""What a bot may import."""

import ast
from collections.abc import Iterable
from pathlib import PurePosixPath

from submissions.checks.language import STDLIB
from submissions.checks.problems import SANDBOX_BREAKOUT, Problem
from submissions.checks.reachability import Place
from submissions.checks.requirements import ALLOWED, importable

_DISTRIBUTIONS = {module: distribution for distribution, module in ALLOWED.items()}
_ALWAYS = STDLIB | {"__main__"}


def own_modules(paths: Iterable[str]) -> frozenset[str]:
    """At any depth, since a bot may put any of its folders on `sys.path`."""
    sources = [PurePosixPath(path) for path in paths if path.endswith(".py")]
    return frozenset(part for path in sources for part in path.with_suffix("").parts)


class ImportPolicy:
    def __init__(self, paths: Iterable[str], distributions: Iterable[str]) -> None:
        self._permitted = _ALWAYS | own_modules(paths) | importable(distributions)

    def problems(self, module: str, line: int, place: Place) -> list[Problem]:
        top = module.partition(".")[0]
        is_sdk = module == "zorlek" or f"{module}.".startswith("zorlek.sdk.")
        if not top or top in self._permitted or is_sdk:
            return []
        if top in _DISTRIBUTIONS:
            text = f"{top} is imported, but requirements.txt does not pin {_DISTRIBUTIONS[top]}."
            return [] if place.caught else [Problem(place.file, line, text)]
        if top == "zorlek":
            text = f"The bot imports {module}. Of Zorlek, only zorlek.sdk is in the sandbox."
        else:
            text = (
                f"The bot imports {top}, which is not on the allow-list or in the package. "
                f"The list is {', '.join(ALLOWED)}."
            )
        return [Problem(place.file, line, text, SANDBOX_BREAKOUT)]


def absolute_imports(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if node.module == "zorlek" and not node.level:
        return [f"zorlek.{alias.name}" for alias in node.names]
    return [] if node.level else [node.module or ""]
