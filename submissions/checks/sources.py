"""A package's Python files as syntax trees, and which file an import means."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from submissions.checks.language import VERSION
from submissions.checks.problems import Problem

# Parsing costs about 500 bytes a token, so more than this would not load in a bot's own memory.
MAX_TOKENS = 1_000_000

Trees = dict[str, ast.Module]


def parse_sources(files: Mapping[str, bytes]) -> tuple[Trees, list[Problem]]:
    sources = {path: data for path, data in files.items() if path.endswith(".py")}
    if _too_long(sources):
        text = f"The source has more than {MAX_TOKENS:,} tokens. Keep model weights in a data file."
        return {}, [Problem(max(sources, key=lambda path: len(sources[path])), 0, text)]
    trees, problems = {}, []
    for path, data in sources.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                # Some errors, such as `return` outside a function, show only when compiling.
                compile(data, "<bot>", "exec", dont_inherit=True)
                trees[path] = ast.parse(data, feature_version=VERSION)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problems.append(_not_python(path, data, error))
    return trees, problems


def locate(dotted: str, importer: str, paths: Mapping[str, object]) -> str | None:
    """The file that `importer` means by a module's name, which has leading dots if relative."""
    name = dotted.lstrip(".")
    level = len(dotted) - len(name)
    parents = list(PurePosixPath(importer).parents)
    for root in parents[level - 1 : level] if level else reversed(parents):
        stem = root.joinpath(*name.split("."))
        for path in (str(stem / "__init__.py"), f"{stem}.py"):
            if path in paths:
                return path
    return None


def imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """Each name that the statement binds, with the dotted name that it then stands for."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (f"{node.module}." if node.module else "")
            yield alias.asname or alias.name, module + alias.name
        elif alias.asname:
            yield alias.asname, alias.name
        else:
            yield (top := alias.name.partition(".")[0]), top


def dotted_name(node: ast.expr) -> str:
    """`a.b.c` as text, or nothing if the expression is anything else."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def _too_long(sources: Mapping[str, bytes]) -> bool:
    if sum(map(len, sources.values())) <= MAX_TOKENS:
        return False
    count = 0
    for data in sources.values():
        lines = io.BytesIO(data.replace(b"\r", b"\n"))
        with suppress(SyntaxError, ValueError, tokenize.TokenError):  # the parser reports these
            for token in tokenize.tokenize(lines.readline):
                if token.type == tokenize.STRING and re.match("(?i)r?f", token.string):
                    count += sum(1 for _ in re.finditer(r"\w+|\S", token.string))
                count += token.type not in (tokenize.COMMENT, tokenize.NL)
                if count > MAX_TOKENS:
                    return True
    return False


def _not_python(path: str, data: bytes, error: Exception) -> Problem:
    if b"\0" in data:
        return Problem(path, 1, "This file is not UTF-8 text. Save it as UTF-8.")
    if not isinstance(error, SyntaxError):
        return Problem(path, 0, "This file is nested too deeply for Python to compile.")
    hint = " Save the file as UTF-8." if "utf-8" in error.msg.lower() else ""
    return Problem(path, error.lineno or 1, f"Python 3.11 finds a syntax error: {error.msg}.{hint}")
