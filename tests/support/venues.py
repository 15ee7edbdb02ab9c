"""Fixtures that point Zorlek at a loopback Polymarket."""

import pytest

from tests.support.polymarket import Polymarket
from tests.support.polymarket_history import History


def use_venue(venue, monkeypatch):
    for name, url in venue.environment.items():
        monkeypatch.setenv(name, url)


@pytest.fixture
def venue(monkeypatch):
    """It streams quotes, and has no markets yet."""
    with Polymarket() as venue:
        use_venue(venue, monkeypatch)
        yield venue


@pytest.fixture
def history_venue(monkeypatch, tmp_path):
    """It serves past prices, and has one market."""
    monkeypatch.setenv("ZORLEK_CACHE_DIR", str(tmp_path / "cache"))
    with History() as venue:
        use_venue(venue, monkeypatch)
        venue.kept[60], venue.clob_open = 0, False
        venue.add("rain")
        yield venue
