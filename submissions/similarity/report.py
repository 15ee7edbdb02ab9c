"""Two packages compared, as the JSON that `zorlek compare` prints and a flag keeps."""

from collections.abc import Mapping
from typing import Any

from submissions.checks.sources import parse_sources
from submissions.similarity.shapes import Span
from submissions.similarity.source import THRESHOLD, Fingerprint, lines_of, passages, similarity

Files = Mapping[str, bytes]
MAX_LINES = 200


def compare(a: Files, b: Files) -> dict[str, Any]:
    first, second = (Fingerprint.of(parse_sources(files)[0]) for files in (a, b))
    likeness = similarity(first.digests, second.digests)
    matches = [{"a": _side(p.a, a), "b": _side(p.b, b)} for p in passages(first, second)]
    return {"similarity": likeness, "flagged": likeness >= THRESHOLD, "matches": matches}


def _side(span: Span, files: Files) -> dict[str, Any]:
    lines = lines_of(span, files)[:MAX_LINES]
    return {"file": span.file, "first_line": span.first, "last_line": span.last, "lines": lines}
