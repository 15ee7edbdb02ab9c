"""Data files and literals large enough to hold an outside feed. A maintainer judges them."""

import ast
import hashlib
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from submissions.checks.sources import Trees

LIMIT = 16 * 1024
LIMIT_TEXT = "16 KB"
EXCERPT = 600

_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.JoinedStr)


class Embedded(NamedTuple):
    file: str
    line: int  # 0 for a data file
    size: int
    sha256: str
    excerpt: str

    @property
    def kind(self) -> str:
        return "literal" if self.line else "data file"


def find_embedded(files: Mapping[str, bytes], trees: Trees) -> list[Embedded]:
    found: list[Embedded] = []
    for path, data in files.items():
        if len(data) <= LIMIT:
            continue
        if path in trees:
            found += _literals(path, data, trees[path])
        else:
            found.append(_embedded(path, 0, data))
    return sorted(found)


def _literals(path: str, data: bytes, tree: ast.Module) -> Iterator[Embedded]:
    starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if not isinstance(node, _LITERALS):
            pending += ast.iter_child_nodes(node)
            continue
        start = starts[node.lineno - 1] + node.col_offset
        stop = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        if stop - start > LIMIT:
            yield _embedded(path, node.lineno, data[start:stop])


def _embedded(path: str, line: int, data: bytes) -> Embedded:
    text = data[:EXCERPT].decode(errors="replace").replace("\r", "")
    excerpt = "".join(c if c.isprintable() or c in "\n\t" else "·" for c in text)
    return Embedded(path, line, len(data), hashlib.sha256(data).hexdigest(), excerpt)
