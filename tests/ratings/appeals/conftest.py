import pytest

from tests.ratings.appeals.cups import locked_cup


@pytest.fixture
def cup(db):
    return locked_cup()
