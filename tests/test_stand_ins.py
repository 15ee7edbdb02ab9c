from urllib.parse import urlsplit

import pytest

from tests.support.polymarket import Polymarket
from tests.support.polymarket_history import History


@pytest.mark.parametrize("stand_in", [Polymarket, History])
def test_a_stand_in_leaves_no_address_at_the_real_service(stand_in):
    with stand_in() as venue:
        assert {urlsplit(url).hostname for url in venue.environment.values()} == {"127.0.0.1"}
