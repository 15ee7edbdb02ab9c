from pathlib import Path

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

pytest_plugins = ["tests.support.browser", "tests.support.postgres"]

RECORDINGS = Path(__file__).resolve().parents[2] / "shared" / "data"

hypothesis.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
hypothesis.load_profile("seeded")


@pytest.fixture(scope="session")
def recordings():
    if not RECORDINGS.is_dir():
        pytest.skip("the recordings are not beside this checkout, in ../shared/data")
    return RECORDINGS


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.MEDIA_ROOT = str(tmp_path / "store")
