import pytest

from tests.api.played import played_arena


@pytest.fixture
def arena(db):
    return played_arena()
