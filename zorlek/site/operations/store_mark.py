"""Marks a store as this database's, so that a dropped mount is never taken for an empty store."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

from submissions.models import Version
from zorlek.lib.errors import PlatformError
from zorlek.lib.store import WholeFileStorage, flush
from zorlek.site.models import Deployment

_known: dict[str, Path] = {}  # by store folder, so that the check needs no database


class MarkedStorage(WholeFileStorage):
    """Reads and writes nothing while the mark is absent. Callers wait that out like any outage."""

    def path(self, name: str) -> str:
        require_store()
        return super().path(name)


def require_store() -> None:
    mark = _expected_mark()
    if mark is None:
        Path(settings.MEDIA_ROOT).mkdir(parents=True, exist_ok=True)
    elif not mark.exists():
        raise PlatformError(f"The store is away: {mark} is missing.")


def mark_new_store() -> None:
    if _expected_mark() is None:
        mark_store()


@transaction.atomic
def mark_store() -> Path:
    """Refuses a folder that holds none of the packages that the database names."""
    folder = Path(settings.MEDIA_ROOT)
    packages = Version.objects.exclude(package="").values_list("package", flat=True)
    if packages.exists() and not any((folder / name).exists() for name in packages.iterator()):
        raise PlatformError(
            f"{folder} holds none of this database's files. Mount the store, or set "
            "ZORLEK_STORE_DIR."
        )
    deployment, _ = Deployment.objects.get_or_create(pk=Deployment.ONLY)
    mark = _mark_path(deployment.store_mark)
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text("Zorlek uses this folder only while this file is in it.\n")
    flush(folder)
    return mark


def _expected_mark() -> Path | None:
    """None until `zorlek serve` has first started on this database."""
    if settings.MEDIA_ROOT not in _known:
        # A backup may be taken before an upgrade's migrations have run.
        if Deployment._meta.db_table not in connection.introspection.table_names():
            return None
        deployment = Deployment.objects.first()
        if deployment is None:
            return None
        _known[settings.MEDIA_ROOT] = _mark_path(deployment.store_mark)
    return _known[settings.MEDIA_ROOT]


def _mark_path(mark: uuid.UUID) -> Path:
    return Path(settings.MEDIA_ROOT, f"database-{mark}.mark")
