import gc
import os
import signal
from pathlib import Path

import pytest
from django.core.cache import caches
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

pytest_plugins = [
    "tests.support.discord",
    "tests.support.markers",
    "tests.support.postgres",
    "tests.support.seasons",
    "tests.support.sqlite",
    "tests.support.venues",
]

RECORDINGS = Path(__file__).resolve().parents[2] / "shared" / "data"

hypothesis.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
hypothesis.load_profile("seeded")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the processes that tests send it to."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The slowest folders first, so that no worker is left running one of them alone at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("e2e", "released"))


def pytest_collection_finish():
    """All that is imported by now lives to the end, so the collector need not keep walking it."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def recordings():
    if not RECORDINGS.is_dir():
        pytest.skip("the recordings are not beside this checkout, in ../shared/data")
    return RECORDINGS


@pytest.fixture(scope="session", autouse=True)
def processes_without_pandas():
    os.environ["PYTHONPATH"] = str(Path(__file__).parent / "support" / "no_pandas")


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT = str(tmp_path / "store")


@pytest.fixture(autouse=True)
def nothing_remembered():
    """A process remembers the site's profile and some pages for a few seconds."""
    caches["local"].clear()
