import pytest

from tests.closing.cups import Cup


@pytest.fixture
def cup(db):
    """Locked, with its audits queued."""
    return Cup().lock()
