from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.submissions.checks.bots import BOT
from tests.support.rows import make_entry, make_season
from tests.support.versions import activate
from zorlek.lib import store
from zorlek.lib.errors import PlatformError
from zorlek.site.operations import outages
from zorlek.site.operations.machines import examine_this_machine
from zorlek.site.operations.store_mark import mark_new_store


@pytest.fixture
def folder(db, settings):
    mark_new_store()
    return Path(settings.MEDIA_ROOT)


def store_level():
    return next(check.level for check in examine_this_machine() if check.name == "Store")


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
@pytest.mark.sandbox
def test_a_store_that_is_away_is_not_made_again(folder, tmp_path, leaves_a_mount_point):
    kept = store.put("tapes", b"before", ".bin")
    folder.rename(tmp_path / "away")
    if leaves_a_mount_point:
        folder.mkdir()
    mark_new_store()  # as at a restart
    for work in (
        lambda: store.put("tapes", b"meanwhile", ".bin"),
        lambda: store.get(kept),
        lambda: outages.record_heartbeat(timezone.now()),
    ):
        with pytest.raises(PlatformError, match="The store is away"):
            work()
    with pytest.raises(CommandError, match="The store is away"):
        call_command("backup", tmp_path / "backup")
    assert store_level() == "fault"
    assert (folder.exists(), list(folder.glob("*"))) == (leaves_a_mount_point, [])

    (tmp_path / "away").rename(folder)
    assert store.get(kept) == b"before"
    assert store_level() == "ok"


def test_only_a_folder_with_the_databases_files_can_be_marked(folder, tmp_path):
    version = activate(make_entry(make_season(feed="practice"), "Dip"), BOT)
    next(folder.glob("*.mark")).unlink()
    folder.rename(tmp_path / "away")
    with pytest.raises(CommandError, match="holds none of this database's files"):
        call_command("mark_store")
    (tmp_path / "away").rename(folder)
    call_command("mark_store")
    assert store.get(version.package)
