"""Source similarity: the share of the smaller bot's own shapes that the other also has.

A shape is an n-gram of syntax nodes, with names, constants, comments, docstrings, annotations and
imports masked or dropped. Each function is read on its own, so moving one changes nothing.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

from submissions.checks.sources import Trees, parse_sources
from submissions.starters import EXAMPLES, STARTERS
from zorlek.lib.text import printable

THRESHOLD = 0.6
# A few lines can match by chance, so a smaller bot is measured as if it had this many shapes.
MIN_SHAPES = 50
MAX_PASSAGES = 50
_PLACES_TRIED = 20

Files = Mapping[str, bytes]
MAX_LINES = 200
NGRAM = 12  # nodes in a shape

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SKIPPED = (ast.Import, ast.ImportFrom, ast.Pass, ast.expr_context)
_IGNORED_FIELDS = ("annotation", "returns", "decorator_list", "bases", "simple")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict)


class Span(NamedTuple):
    file: str
    first: int
    last: int


class Shape(NamedTuple):
    digest: int
    span: Span


def shapes(trees: Trees) -> Iterator[Shape]:
    """In the order of the source."""
    for path, tree in trees.items():
        scopes: list[ast.AST] = [tree]
        for scope in scopes:
            kinds, lines = _flatten(scope, scopes)
            for start in range(len(kinds) - NGRAM + 1):
                text = " ".join(kinds[start : start + NGRAM]).encode()
                digest = int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())
                covered = lines[start : start + NGRAM]
                yield Shape(digest, Span(path, min(covered), max(covered)))


def _flatten(scope: ast.AST, inner: list[ast.AST]) -> tuple[list[str], list[int]]:
    """A scope's node types, depth first, with their lines. Its nested scopes go to `inner`."""
    kinds, lines = [], []
    pending = [(child, getattr(scope, "lineno", 1)) for child in reversed(_children(scope))]
    while pending:
        node, line = pending.pop()
        line = getattr(node, "lineno", line)
        if isinstance(node, _SCOPES):
            inner.append(node)
        elif not _is_skipped(node):
            kinds.append(kind := _kind(node))
            lines.append(line)
            if kind != "Constant":
                pending += [(child, line) for child in reversed(_children(node))]
    return kinds, lines


def _children(node: ast.AST) -> list[ast.AST]:
    values = [value for name, value in ast.iter_fields(node) if name not in _IGNORED_FIELDS]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in flat if isinstance(item, ast.AST)]


def _is_skipped(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
            return True
    return isinstance(node, _SKIPPED)


def _kind(node: ast.AST) -> str:
    if _is_constant(node):
        return "Constant"
    return "Assign" if isinstance(node, ast.AnnAssign) else type(node).__name__


def _is_constant(node: ast.AST) -> bool:
    """A negative number and a whole table of numbers are each one constant, however retuned."""
    pending = [node]
    for each in pending:
        if isinstance(each, _DISPLAYS) or isinstance(getattr(each, "op", None), ast.USub):
            pending += ast.iter_child_nodes(each)
        elif not isinstance(each, ast.Constant | ast.USub | ast.Load):
            return False
    return True


@dataclass(frozen=True)
class Fingerprint:
    """What a package has that no starter bot has."""

    shapes: list[Shape]
    digests: frozenset[int]

    @classmethod
    def of(cls, trees: Trees) -> Self:
        common = _starter_digests()
        own = [shape for shape in shapes(trees) if shape.digest not in common]
        return cls(own, frozenset(shape.digest for shape in own))


class Passage(NamedTuple):
    a: Span
    b: Span


def similarity(a: frozenset[int], b: frozenset[int]) -> float:
    """Against the smaller of the two, so that padding a copy hides nothing."""
    return len(a & b) / max(min(len(a), len(b)), MIN_SHAPES)


def passages(a: Fingerprint, b: Fingerprint) -> list[Passage]:
    """The longest stretches of matching lines, in `a`'s order."""
    places = defaultdict(list)
    for shape in b.shapes:
        places[shape.digest].append(shape.span)
    found: list[tuple[int, Passage]] = []
    for shape in a.shapes:
        spans = places.get(shape.digest, [])[:_PLACES_TRIED]
        if found and _touches((last := found[-1][1]).a, shape.span):
            following = next((span for span in spans if _touches(last.b, span)), None)
            if following:
                longer = Passage(_joined(last.a, shape.span), _joined(last.b, following))
                found[-1] = (found[-1][0] + 1, longer)
                continue
        if spans:
            found.append((1, Passage(shape.span, spans[0])))
    kept: list[Passage] = []
    for _, passage in sorted(found, reverse=True):
        if len(kept) < MAX_PASSAGES and not any(_within(passage.a, other.a) for other in kept):
            kept.append(passage)
    return sorted(kept)


def lines_of(span: Span, files: Mapping[str, bytes]) -> list[str]:
    """The span's text, safe to show in a terminal."""
    lines = files[span.file].splitlines()[span.first - 1 : span.last]
    texts = (line[:200].decode("utf-8-sig", errors="replace").expandtabs(4) for line in lines)
    return [printable(text, "·") for text in texts]


def is_starter(trees: Trees) -> bool:
    """Whether it is a starter bot with nothing changed but its comments and layout."""
    return bool(trees) and all(
        any(_same(ours, theirs) for ours in _starter_trees().values()) for theirs in trees.values()
    )


def _same(ours: ast.Module, theirs: ast.Module) -> bool:
    # Counting first keeps a huge or deeply nested upload away from the recursive dump.
    same_size = sum(1 for _ in ast.walk(ours)) == sum(1 for _ in ast.walk(theirs))
    return same_size and ast.dump(ours) == ast.dump(theirs)


@cache
def _starter_trees() -> Trees:
    sources = {name: bot.source for name, bot in STARTERS.items()} | EXAMPLES
    sources |= {f"test_{name}": bot.unit_test for name, bot in STARTERS.items()}
    return parse_sources({f"{name}.py": source.encode() for name, source in sources.items()})[0]


@cache
def _starter_digests() -> frozenset[int]:
    return frozenset(shape.digest for shape in shapes(_starter_trees()))


def _touches(span: Span, later: Span) -> bool:
    return span.file == later.file and span.first <= later.first <= span.last + 1


def _joined(span: Span, later: Span) -> Span:
    return span._replace(last=max(span.last, later.last))


def _within(span: Span, outer: Span) -> bool:
    return span.file == outer.file and outer.first <= span.first and span.last <= outer.last


def compare(a: Files, b: Files) -> dict[str, Any]:
    first, second = (Fingerprint.of(parse_sources(files)[0]) for files in (a, b))
    likeness = similarity(first.digests, second.digests)
    matches = [{"a": _side(p.a, a), "b": _side(p.b, b)} for p in passages(first, second)]
    return {"similarity": likeness, "flagged": likeness >= THRESHOLD, "matches": matches}


def _side(span: Span, files: Files) -> dict[str, Any]:
    lines = lines_of(span, files)[:MAX_LINES]
    return {"file": span.file, "first_line": span.first, "last_line": span.last, "lines": lines}
