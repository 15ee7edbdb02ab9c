import pytest

from tests.support.rows import make_user


@pytest.fixture
def ada(client):
    client.force_login(user := make_user("ada"))
    return user


@pytest.fixture
def season(opened):
    return opened("tournament")
