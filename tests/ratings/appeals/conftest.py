import pytest

from tests.ratings.appeals.cups import Cup


@pytest.fixture
def cup(db):
    """Locked, with its audits queued."""
    return Cup().lock()
