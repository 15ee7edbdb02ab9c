import pytest

from tests.support.once import shared
from tests.zorlek.site.operations.live import Live
from zorlek.site.operations import machines

healthy_season = shared(Live)


@pytest.fixture
def roomy_disk(monkeypatch):
    monkeypatch.setattr(machines, "LOW_BYTES", 0)
    monkeypatch.setattr(machines, "FULL_BYTES", 0)


@pytest.fixture
def live(db, roomy_disk):
    return healthy_season()
