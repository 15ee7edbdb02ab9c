import pytest

from tests.support.algorand.bots import market_at


@pytest.fixture
def market(live_server, settings):
    with market_at(live_server.url, settings) as market:
        yield market
