"""Stops an upgrade that would cost a season under way one of its bots.

The check runs before the migrations, so it reads rows through the models as they were then.
"""

import hashlib
import logging
import os
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Q

from arena.engine.calls.losses import MAX_LOST
from arena.models import Run
from arena.sandbox.selftest import self_test
from arena.trial import try_loaded
from seasons.feeds import PRACTICE_FEEDS
from seasons.models import Stage
from seasons.rules import Rules
from submissions.checks.package import load
from submissions.checks.problems import Rejected
from zorlek.lib import release, store
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.text import printable
from zorlek.site.models import Upgrade

logger = logging.getLogger(__name__)

ROOT = Path(__file__).parents[3]
# The code that decides what a bot is shown and may do.
BOT_FACING = ("zorlek/sdk", "arena/engine", "arena/sandbox", "submissions/checks")
_LOST_CALLS = re.compile(r"The bot lost (\d+) of the trial's (\d+) calls\.")


@dataclass(frozen=True)
class RunningVersion:
    name: str
    package: str  # its name in the store
    entry_class: str
    lock: str
    rules: Rules
    lost: Fraction  # the share of calls that it lost in its own trial
    traded: bool  # its own trial is known to have placed orders, most of them valid


def is_recorded() -> bool:
    """Whether the database was last upgraded by the installed code, as at an ordinary restart."""
    if Upgrade._meta.db_table not in connection.introspection.table_names():
        return False
    return Upgrade.objects.values_list("fingerprint", flat=True).last() == _fingerprint()


def record(now: datetime) -> None:
    if Upgrade._meta.db_table in connection.introspection.table_names() and not is_recorded():
        Upgrade.objects.create(release=release.VERSION, fingerprint=_fingerprint(), made_at=now)


def last_changed_at() -> datetime:
    """When a migrated database was last upgraded. A process that is older runs other code."""
    migration = MigrationRecorder(connection).migration_qs.latest("applied")
    return max([migration.applied, *Upgrade.objects.values_list("made_at", flat=True)])


def require_bots_survive(now: datetime) -> int:
    """Try each running version under the installed code, and return how many there are."""
    versions = running_versions(now)
    if not versions:
        return 0
    logger.warning("Trying %d running versions under Zorlek %s.", len(versions), release.VERSION)
    try:
        self_test()
        store.get(versions[0].package)  # reads the store's mark, so no thread needs the database
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            problems = list(pool.map(_problem, versions))
    except PlatformError as error:
        sentence = "The running bots could not be tried, so nothing was migrated."
        raise PlatformError(f"{sentence} {error}") from error
    failed = [(each, problem) for each, problem in zip(versions, problems, strict=True) if problem]
    for version, problem in failed:
        logger.error("%s now fails. %s", version.name, printable(problem))
    if failed:
        raise Refused(
            f"Nothing was migrated, because Zorlek {release.VERSION} would break these bots: "
            f"{', '.join(version.name for version, _ in failed)}. Install the earlier release "
            "again, and finish their seasons or have those versions replaced. Then upgrade."
        )
    return len(versions)


def running_versions(now: datetime) -> list[RunningVersion]:
    """Versions with an unfinished run, and active ones whose counted run is still to come."""
    if Run._meta.db_table not in connection.introspection.table_names():
        return []
    apps = _models_as_migrated()
    runs, entries = apps.get_model("arena.Run").objects, apps.get_model("submissions.Entry").objects
    counted = runs.filter(counts=True)
    disqualified = apps.get_model("submissions.Disqualification").objects.filter(reinstated_at=None)
    # Earlier releases call the field `phase`.
    stage = "tape__stage" if hasattr(apps.get_model("arena.Tape"), "stage") else "tape__phase"
    failed_shakedown = runs.filter(**{stage: Stage.SHAKEDOWN}, status=Run.Status.DISQUALIFIED)
    # A season that is still waiting for its tape stays open past its date.
    is_open = Q(season__closes__gt=now) | ~Q(season__in=counted.values("entry__season"))
    to_come = (
        entries.filter(is_open)
        .exclude(season__feed__in=PRACTICE_FEEDS)
        .exclude(pk__in=counted.values("entry"))
        .exclude(pk__in=disqualified.values("entry"))
        .exclude(active_version__in=failed_shakedown.values("version"))
    )
    versions = apps.get_model("submissions.Version").objects.filter(
        Q(pk__in=runs.filter(status__in=Run.UNFINISHED).values("version"))
        | Q(pk__in=to_come.values("active_version"))
    )
    rows = versions.select_related("entry__season", "entry__bot").defer("log").order_by("pk")
    # The first release could neither cancel a season nor withdraw an entry.
    return [
        _running_version(row)
        for row in rows
        if not getattr(row.entry.season, "cancelled_at", None)
        and not getattr(row.entry, "withdrawn_at", None)
    ]


def _models_as_migrated() -> Any:
    loader = MigrationLoader(connection)
    applied = [key for key in loader.applied_migrations if key in loader.graph.nodes]
    return loader.project_state(applied).apps


def _running_version(row: Any) -> RunningVersion:
    entry = row.entry
    return RunningVersion(
        name=f"{entry.bot.name} in {entry.season.name} (version {row.sha256[:12]})",
        package=row.package,
        entry_class=getattr(row, "entry_class", ""),
        lock=row.lock,
        rules=Rules.stored(entry.season.settings),
        lost=_share_lost(row.warnings),
        traded=bool(getattr(row, "placed_orders", None)) and not row.mostly_invalid,
    )


def _problem(version: RunningVersion) -> str:
    """What goes wrong now that did not in its own trial, if anything."""
    try:
        package = load(store.get(version.package), version.entry_class)
    except Rejected as refusal:
        return " ".join(refusal.problems)
    # Every trial has had the fixed markets, and only some have had those of a series.
    verdict = try_loaded(package, version.lock, version.rules, rolling=False)
    if verdict.status != "ok":
        return " ".join(verdict.problems)
    if version.traded and (verdict.mostly_invalid or not verdict.placed_orders):
        return "It no longer places valid orders."
    lost = _share_lost(verdict.warnings)
    # Even one new error counts: it may come in the only call that trades.
    is_worse = version.lost == 0 < lost or version.lost <= MAX_LOST < lost
    return " ".join(verdict.warnings) if is_worse else ""


def _share_lost(warnings: Iterable[str]) -> Fraction:
    """Every release has stored this figure, but only as a warning."""
    found = next(filter(None, map(_LOST_CALLS.match, warnings)), None)
    return Fraction(int(found[1]), int(found[2])) if found else Fraction(0)


def _fingerprint() -> str:
    """Covers the source too, since an install from a checkout can change it within a version."""
    digest = hashlib.sha256(f"{release.VERSION} {sys.version_info[:2]}".encode())
    for folder in BOT_FACING:
        for path in sorted((ROOT / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
