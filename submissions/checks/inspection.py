"""Every check that needs no run, with all problems reported at once."""

from submissions.checks.breakouts import find_breakouts
from submissions.checks.embedded import LIMIT_TEXT, find_embedded
from submissions.checks.imports import ImportPolicy
from submissions.checks.language import STDLIB
from submissions.checks.package import Package, PartialPackage
from submissions.checks.problems import Problem, Rejected

__all__ = ["Rejected", "inspect"]


def inspect(data: bytes, entry_class: str | None = None) -> Package:
    partial = PartialPackage(data, entry_class)
    # A package that is named but badly pinned has its problem already, on that line.
    policy = ImportPolicy(partial.files, partial.required)
    breakouts, warnings = find_breakouts(partial.trees, partial.entry, policy)
    warnings += partial.notes + _shadowed_modules(partial) + _embedded_data(partial)
    if partial.problems or breakouts:
        raise Rejected(partial.problems + breakouts, warnings, str(partial.entry or ""))
    return partial.package(warnings)


def _shadowed_modules(partial: PartialPackage) -> list[Problem]:
    text = "The standard library has a module of this name, so an import may get the wrong one."
    return [Problem(path, 0, text) for path in partial.trees if path.removesuffix(".py") in STDLIB]


def _embedded_data(partial: PartialPackage) -> list[Problem]:
    advice = "so a maintainer will look at it. Model weights are allowed; outside feeds are not."
    return [
        Problem(found.file, found.line, f"This {found.kind} is over {LIMIT_TEXT}, {advice}")
        for found in find_embedded(partial.files, partial.trees)
    ]
