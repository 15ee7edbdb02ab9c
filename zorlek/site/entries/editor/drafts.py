"""A builder's draft: starting it, saving it, and packing it as an upload."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.util import decode_source

from django.contrib.auth.models import User

from arena.access import public_tapes
from seasons.models import Season
from submissions import uploads
from submissions.checks import requirements
from submissions.checks.entry_point import PREFERRED_FILE
from submissions.checks.package import PartialPackage
from submissions.checks.problems import Rejected
from submissions.checks.zips import zip_files
from submissions.entries import entry_of, is_member
from submissions.models import Entry, Version
from submissions.starters import DEFAULT, STARTERS
from zorlek.lib import store
from zorlek.lib.errors import Refused
from zorlek.site.models import Draft

MAX_SOURCE = 100_000  # characters
_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


class Conflict(Refused):
    def __init__(self) -> None:
        super().__init__("Your draft was changed in another tab or on another machine.")


@dataclass(frozen=True)
class StartingPoint:
    """The starter or version that a draft began as. The editor shows one file of it."""

    source: str
    path: str = PREFERRED_FILE
    files: dict[str, bytes] = field(default_factory=dict)
    data: bytes = b""  # a version's zip
    pins: dict[str, str] = field(default_factory=dict)
    pins_path: str = requirements.FILE
    has_bad_pins: bool = False

    @classmethod
    def of(cls, version: Version) -> "StartingPoint":
        data = store.get(version.package)
        try:
            opened = PartialPackage(data)
            path = opened.entry.file if opened.entry else _likeliest_file(opened.files)
            # The editor saves UTF-8, whatever the file declared.
            source = _CODING.sub(r"\1utf-8", decode_source(opened.files[path]))
        except (Rejected, SyntaxError, ValueError, LookupError):
            raise Refused(f"Version {version} has no Python file that can be read.") from None
        if len(source) > MAX_SOURCE or "\0" in source:
            raise Refused(f"The editor takes up to {MAX_SOURCE:,} characters of text: see {path}.")
        pins_path = opened.requirements_file or requirements.FILE
        has_bad_pins = any(problem.file == pins_path for problem in opened.problems)
        return cls(source, path, opened.files, data, opened.pins, pins_path, has_bad_pins)

    @property
    def packages(self) -> list[str]:
        return [name for name in requirements.ALLOWED if name in self.pins]

    @property
    def other_files(self) -> list[str]:
        return sorted(self.files.keys() - {self.path, self.pins_path})

    def pin(self, name: str) -> str:
        return f"{name}=={self.pins.get(name, requirements.SUGGESTED[name])}"


def _likeliest_file(files: dict[str, bytes]) -> str:
    """For a package with no entry point. Raises ValueError if it has no Python file."""
    sources = (path for path in files if path.endswith(".py"))
    return min(sources, key=lambda path: (path.rpartition("/")[2] != PREFERRED_FILE, path))


def origin_of(draft: Draft) -> StartingPoint:
    if draft.base:
        return StartingPoint.of(draft.base)
    return StartingPoint(STARTERS[draft.starter].source if draft.starter in STARTERS else "")


def draft_of(user: User, season: Season, now: datetime) -> Draft:
    """The user's draft. A new one begins as the team's latest version, or else as a starter."""
    draft = Draft.objects.filter(user=user, season=season).select_related("base__entry").first()
    if draft is None:
        entry, starter = entry_of(season, user), _first_starter(season, now)
        try:
            fields = _fields((entry and entry.versions.first()) or starter, now)
        except Refused:
            fields = _fields(starter, now)
        draft, _ = Draft.objects.get_or_create(user=user, season=season, defaults=fields)
    if draft.base and not is_member(draft.base.entry, user):
        draft.base = None  # its other files stay with the team that they have left
    return draft


def _first_starter(season: Season, now: datetime) -> str:
    """The forecaster makes no trade without its signal, so the season's own tape must show it."""
    has_forecast = any("forecast" in tape.signal_names for tape in public_tapes(season, now))
    return "forecaster" if has_forecast else DEFAULT


def _fields(origin: Version | str, now: datetime) -> dict[str, object]:
    base, starter = (origin, "") if isinstance(origin, Version) else (None, origin)
    opened = origin_of(Draft(base=base, starter=starter))
    text = {"source": opened.source, "packages": opened.packages}
    return {"base": base, "starter": starter, "started_at": now, **text}


def start(draft: Draft, origin: Version | str, now: datetime) -> None:
    """Replace the draft with a version, or with the starter of that name."""
    _update(draft, draft.revision, _fields(origin, now))


def save(draft: Draft, revision: int, source: str, packages: list[str]) -> None:
    """`revision` is the one that the builder was editing. A later one is never overwritten."""
    packages = [name for name in requirements.ALLOWED if name in packages]
    if (source, packages) != (draft.source, draft.packages):
        _update(draft, revision, {"source": source, "packages": packages})


def _update(draft: Draft, revision: int, fields: dict[str, object]) -> None:
    if not Draft.objects.filter(pk=draft.pk, revision=revision).update(
        revision=revision + 1, **fields
    ):
        raise Conflict
    for name, value in (fields | {"revision": revision + 1}).items():
        setattr(draft, name, value)


def submit(
    draft: Draft, entry: Entry, revision: int, seen: int | None, note: str, now: datetime
) -> Version:
    """`seen` is the newer version that the page warned of, if any."""
    if revision != draft.revision:
        raise Refused(f"{Conflict()} Look it over, and submit again.")
    newer = newer_version(draft)
    if newer and newer.pk != seen and newer.uploaded_by_id != draft.user_id:
        raise Refused(
            f"Nothing was submitted, because {newer.uploaded_by} sent a version while you were "
            "editing. Submit again to replace it."
        )
    version = uploads.receive(entry, draft.user, pack(draft), now, note=note)
    same = Draft.objects.filter(pk=draft.pk, revision=revision)
    same.update(base=version, starter="", started_at=now)
    return version


def update_if_unedited(draft: Draft, now: datetime) -> None:
    """A draft with no changes of its own follows the team's latest version."""
    if (newer := newer_version(draft)) and not is_edited(draft, origin_of(draft)):
        with suppress(Refused):
            start(draft, newer, now)


def is_edited(draft: Draft, origin: StartingPoint) -> bool:
    return (draft.source, draft.packages) != (origin.source, origin.packages)


def newer_version(draft: Draft) -> Version | None:
    """The team's latest, if it came after the draft began."""
    entry = entry_of(draft.season, draft.user)
    return entry.versions.filter(received_at__gt=draft.started_at).first() if entry else None


def pack(draft: Draft) -> bytes:
    """An unchanged version gives its own bytes, so that it stays the same version."""
    origin = origin_of(draft)
    if origin.data and not is_edited(draft, origin) and not origin.has_bad_pins:
        return origin.data
    files = origin.files | {origin.path: draft.source.encode()}
    if draft.packages != origin.packages or origin.has_bad_pins:
        pins = "".join(f"{origin.pin(name)}\n" for name in draft.packages)
        files[origin.pins_path] = pins.encode()
    return zip_files(files)
