import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from arena.models import Run, Segment
from arena.runs import replays, versions
from arena.runs.execution import recorded
from arena.runs.schedule import schedule_runs
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from submissions.models import Version
from submissions.starters import DEFAULT, STARTERS
from tests.arena.runs.support import T0, going_live, play, trader
from tests.support.postgres import at_once, connected_to
from tests.support.rows import OPENS, make_entry, make_season
from tests.support.versions import upload
from zorlek.lib import store
from zorlek.lib.errors import InputError, Refused
from zorlek.site.models import Try
from zorlek.site.operations.backups import backup
from zorlek.site.operations.backups.backup import back_up
from zorlek.site.operations.backups.folder import locked, snapshots
from zorlek.site.operations.backups.restore import find_snapshot, restore, verify

pytestmark = pytest.mark.season

NOW = OPENS + timedelta(hours=1)


@pytest.fixture
def on_sqlite(migrated_sqlite, tmp_path, django_db_blocker):
    shutil.copy(migrated_sqlite, tmp_path / "db")
    with django_db_blocker.unblock(), connected_to(f"sqlite:///{tmp_path}/db"):
        yield


@pytest.fixture(params=["sqlite", "postgres"])
def empty_database(request, tmp_path):
    """The test starts on one database, and this is the URL of another of its kind."""
    request.getfixturevalue(f"on_{request.param}")
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/empty"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(autouse=True)
def folder(tmp_path, settings):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    (settings.DATA_DIR / "secret-key").write_text("made up")
    return tmp_path / "backup"


def stored_version(data=b"zip"):
    return upload(make_entry(make_season(feed="practice"), "Dip"), data, NOW)


def test_a_backup_has_the_checkpoints_and_one_pruned_meanwhile_is_no_damage(
    on_sqlite, folder, settings
):
    settings.CHECKPOINT_EVERY_S = 0
    [run] = going_live(trader())
    for ts in (T0 + 20, T0 + 40):
        play(run, ts)
    newest, pruned = run.checkpoints.values_list("file", flat=True)
    Path(settings.MEDIA_ROOT, pruned).unlink()
    _, manifest = back_up(folder, NOW, keep=1)
    assert (newest in manifest.files, pruned in manifest.files, manifest.damaged) == (
        True,
        False,
        [],
    )


def test_a_backup_is_taken_while_a_try_waits(empty_database, folder):
    version = stored_version()
    season, user = version.entry.season, version.uploaded_by
    Try.objects.create(user=user, season=season, revision=0, package=b"zip", created_at=NOW)
    _, manifest = back_up(folder, NOW, keep=1)
    assert (manifest.files, manifest.damaged) == ([version.package], [])


def test_a_restored_run_replays_to_the_same_result(empty_database, folder, settings, tmp_path):
    version = stored_version(STARTERS[DEFAULT].package())
    attach_tape(version.entry.season, simulate(0.3, 2, 1))
    versions.try_version(version, NOW)
    schedule_runs(NOW)
    recorded.run_next(NOW)
    before = list(Run.objects.values())
    assert (before[0]["status"], Segment.objects.exists()) == ("finished", True)

    call_command("backup", folder)
    shutil.rmtree(settings.MEDIA_ROOT)
    settings.MEDIA_ROOT, settings.DATA_DIR = str(tmp_path / "new-store"), tmp_path / "new-data"
    with connected_to(empty_database):
        call_command("restore", folder)
        assert list(Run.objects.values()) == before
        replayed = replays.replay(Run.objects.get())
        assert (replayed.mismatch, replayed.divergence, replayed.differences) == (None, None, [])
        assert make_season("next").pk > version.entry.season.pk
        with pytest.raises(CommandError, match="overwrites nothing"):
            call_command("restore", folder)
    assert (settings.DATA_DIR / "secret-key").read_text() == "made up"


def test_a_file_replaced_during_the_backup_is_not_lost(empty_database, folder, monkeypatch):
    old, copy = stored_version().package, backup.copy_stored

    def replace_it():
        Version.objects.update(package=store.put("packages", b"merged", ".zip"))

    def copy_after_compaction(name, source, target):
        if name == old:
            assert at_once(replace_it) == [None]
            (source / old).unlink()
        return copy(name, source, target)

    monkeypatch.setattr(backup, "copy_stored", copy_after_compaction)
    snapshot, manifest = back_up(folder, NOW, 1)
    assert manifest.damaged == []
    with connected_to(empty_database):
        restore(snapshot)
        assert manifest.files == [Version.objects.get().package] != [old]


def test_old_snapshots_go_with_the_files_that_only_they_name(on_sqlite, folder):
    stored_version()
    names = []
    for day in range(3):
        names.append(store.put("packages", bytes([day]), ".zip"))
        Version.objects.update(package=names[-1])
        back_up(folder, NOW + timedelta(days=day), keep=2)
    assert [verify(snapshot).files for snapshot in snapshots(folder)] == [[names[1]], [names[2]]]
    assert not (folder / "store" / names[0]).exists()
    assert find_snapshot(folder) == snapshots(folder)[1]


def test_a_damaged_store_is_reported_and_the_rest_still_saved(on_sqlite, folder, settings):
    name = stored_version().package
    Path(settings.MEDIA_ROOT, name).write_text("rot")
    with pytest.raises(CommandError, match=name):
        call_command("backup", folder)
    assert verify(find_snapshot(folder)).damaged == [name]


@pytest.mark.parametrize("pattern", ["store/*/*/*.zip", "snapshots/*/database", "*/*/*.json"])
def test_a_damaged_backup_restores_nothing(on_sqlite, folder, tmp_path, pattern):
    stored_version()
    snapshot, _ = back_up(folder, NOW, 1)
    next(folder.glob(pattern)).write_text("rot")
    with connected_to(f"sqlite:///{tmp_path}/empty"):
        with pytest.raises(InputError, match=r"damaged|cannot be read"):
            restore(snapshot)
        assert connection.introspection.table_names() == []


def test_a_manifest_may_not_name_a_file_outside_the_store(on_sqlite, folder):
    path = back_up(folder, NOW, 1)[0] / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"files": ["../lock"]}))
    with pytest.raises(InputError, match="outside the store"):
        verify(path.parent)


def test_a_backup_keeps_out_of_a_folder_that_is_in_use(on_sqlite, folder, settings):
    with pytest.raises(InputError, match="holds other files"):
        back_up(settings.DATA_DIR, NOW, 1)
    back_up(folder, NOW, 1)
    with locked(folder), pytest.raises(Refused, match="Another backup"):
        back_up(folder, NOW + timedelta(days=1), 1)
