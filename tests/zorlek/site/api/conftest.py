import pytest

from tests.support.once import shared
from tests.zorlek.site.api.played import played_arena

shared_arena = shared(played_arena)


@pytest.fixture
def arena(db):
    return shared_arena()
