import pytest

from tests.zorlek.site.api.played import played_arena


@pytest.fixture
def arena(db):
    return played_arena()
