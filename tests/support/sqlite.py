"""The migrations run once, and each worker's database starts as a copy of the result."""

import sqlite3
from contextlib import closing

import pytest
from django.conf import settings
from django.core.management import call_command

from tests.support.once import made_once
from tests.support.postgres import connected_to

IN_MEMORY = "file:tests?mode=memory&cache=shared"


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory, django_db_blocker):
    def migrate(path):
        with django_db_blocker.unblock(), connected_to(f"sqlite:///{path}"):
            call_command("migrate", verbosity=0)

    return made_once(tmp_path_factory, "migrated-sqlite", migrate)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(migrated_sqlite):
    settings.DATABASES["default"]["TEST"]["NAME"] = IN_MEMORY
    with closing(sqlite3.connect(IN_MEMORY, uri=True)) as memory:
        with closing(sqlite3.connect(migrated_sqlite)) as migrated:
            migrated.backup(memory)
        yield
