"""The allow-list, and the pins in a package's requirements.txt."""

import re
from collections.abc import Iterable
from textwrap import shorten
from typing import NamedTuple

import webencodings
from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from submissions.checks.problems import Problem

FILE = "requirements.txt"
MAX_BYTES = 256 * 1024  # room for every wheel's hash
MAX_LINE = 300

# Each distribution, and the name that imports it.
ALLOWED = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "scikit-learn": "sklearn",
    "statsmodels": "statsmodels",
    "pydantic": "pydantic",
    "orjson": "orjson",
}
# The releases that the editor pins. They install together.
SUGGESTED = {
    "numpy": "2.2.6",
    "pandas": "2.2.3",
    "scipy": "1.15.3",
    "scikit-learn": "1.6.1",
    "statsmodels": "0.14.4",
    "pydantic": "2.11.7",
    "orjson": "3.10.18",
}

# What any release for Python 3.11 depends on, on any system that a `pip freeze` may come from.
DEPENDENCIES = {
    "formulaic": ("interface-meta", "narwhals", "numpy", "pandas", "typing-extensions", "wrapt"),
    "joblib": ("cloudpickle",),
    "pandas": ("numpy", "python-dateutil", "pytz", "tzdata"),
    "patsy": ("numpy", "packaging", "six"),
    "pydantic": ("annotated-types", "pydantic-core", "typing-extensions", "typing-inspection"),
    "python-dateutil": ("six", "tzdata"),
    "scikit-learn": ("joblib", "narwhals", "numpy", "scipy", "threadpoolctl"),
    "scipy": ("numpy",),
    "statsmodels": ("formulaic", "numpy", "packaging", "pandas", "patsy", "scipy"),
}
_IMPORT_NAMES = ALLOWED | {"python-dateutil": "dateutil"}

# Markers are judged for the sandbox, so a check on a laptop agrees with the server's.
_SANDBOX = {
    "implementation_name": "cpython",
    "os_name": "posix",
    "platform_python_implementation": "CPython",
    "platform_system": "Linux",
    "python_version": "3.11",
    "sys_platform": "linux",
}
# Packaging tools that a freeze lists, and that no bot runs with.
_TOOLS = ("distribute", "pip", "pkg-resources", "setuptools", "uv", "wheel")
# How a freeze lists Zorlek itself: as a release or a file, or as an editable install.
_ZORLEK = re.compile(
    r"^[ \t]*zorlek[-_.]arena(?![\w.-]).*|^-e .*#egg=zorlek[-_.]arena\b.*"
    r"|^# Editable [^(\n]*\(zorlek[-_.]arena==.*\n(?:#.*\n)?-e .*",
    re.IGNORECASE | re.MULTILINE,
)
# Zorlek locks each pin to the index's own hashes, so a builder's are not needed.
_HASH = re.compile(r"(?:^|\s)--hash[= ]\s*\w+:[0-9A-Fa-f]+(?!\S)")
_HINTS = {
    "sklearn": "Its name is scikit-learn.",
    "zorlek": "Remove the line: zorlek.sdk is always there.",
}


def with_dependencies(names: Iterable[str]) -> set[str]:
    found = set(names)
    while more := {needed for name in found for needed in DEPENDENCIES.get(name, ())} - found:
        found |= more
    return found


def importable(pins: Iterable[str]) -> frozenset[str]:
    """The top-level names that these distributions and their dependencies provide."""
    names = with_dependencies(pins)
    return frozenset(_IMPORT_NAMES.get(name, name.replace("-", "_")) for name in names)


class Pins(NamedTuple):
    versions: dict[str, str]  # the good pins
    named: set[str]  # every distribution that is named at all
    problems: list[Problem]
    notes: list[Problem]


def read_pins(path: str, data: bytes) -> Pins:
    if len(data) > MAX_BYTES:
        return Pins({}, set(), [Problem(path, 0, "This file is larger than 256 KB.")], [])
    # It follows a byte-order mark. PowerShell writes the output of `pip freeze` as UTF-16.
    text, _ = webencodings.decode(data, "utf-8")
    text = re.sub(r"\r\n?", "\n", text)
    text, has_zorlek = _ZORLEK.subn(lambda found: "\n" * found[0].count("\n"), text)
    problems, notes, wanted = [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        line = _HASH.sub("", line.partition("#")[0].strip().removesuffix("\\")).strip()
        if (tool := canonicalize_name(re.split(r"[^\w.-]", line)[0])) in _TOOLS:
            notes.append(Problem(path, number, f"{tool} is a packaging tool, so it is ignored."))
            continue
        try:
            if requirement := _requirement(line):
                wanted.append((number, str(canonicalize_name(requirement.name)), requirement))
        except ValueError as error:
            problems.append(Problem(path, number, str(error)))
    named = {name for _, name, _ in wanted}
    permitted = with_dependencies(named & ALLOWED.keys()) | ALLOWED.keys()
    if has_zorlek:
        # Such a freeze also lists all that Zorlek needs. A bot that imports one is still refused.
        ignored = ", ".join(["zorlek-arena", *sorted(named - permitted)])
        note = f"This is a freeze with Zorlek in it, so these pins are ignored: {ignored}."
        notes.append(Problem(path, 0, shorten(note, MAX_LINE, placeholder=" and more.")))
        wanted, named = [each for each in wanted if each[1] in permitted], named & permitted
    pins: dict[str, str] = {}
    for number, name, requirement in wanted:
        try:
            version = _version(name, requirement, permitted)
            if Version(pins.setdefault(name, version)) != Version(version):
                raise ValueError(f"{name} is already pinned to {pins[name]}.")
        except ValueError as error:
            problems.append(Problem(path, number, str(error)))
    return Pins(dict(sorted(pins.items())), named, problems, notes)


def _requirement(line: str) -> Requirement | None:
    if not line:
        return None
    if option := re.search(r"(?:^|\s)(--?[A-Za-z][\w-]*)", line):
        raise ValueError(f"pip options such as {option[1]} are not allowed.")
    if re.search(r"[@/\\]|\.(whl|zip|tar\.gz)$", line):
        raise ValueError("URLs and paths are not allowed. Pin a release, as in numpy==2.2.6.")
    try:
        requirement = Requirement(line[:MAX_LINE])
        applies = requirement.marker is None or requirement.marker.evaluate(_SANDBOX)
    except (InvalidRequirement, UndefinedComparison, UndefinedEnvironmentName):
        raise ValueError(f"{line[:80]!r} is not a pin such as numpy==2.2.6.") from None
    return requirement if applies else None


def _version(name: str, requirement: Requirement, permitted: set[str]) -> str:
    if name not in permitted:
        parents = [parent for parent in ALLOWED if name in with_dependencies([parent])]
        hint = _HINTS.get(name, f"The list is {', '.join(ALLOWED)}.")
        if parents:
            hint = f"It may be pinned only beside {' or '.join(parents)}."
        raise ValueError(f"{name} is not on the allow-list. {hint}")
    if requirement.extras:
        raise ValueError(f"Extras are not allowed. Pin {name} without the square brackets.")
    match list(requirement.specifier):
        case [pin] if pin.operator == "==" and "*" not in pin.version:
            return str(Version(pin.version))
    raise ValueError(f"{name} must be pinned to one version with ==, as `pip freeze` writes it.")
