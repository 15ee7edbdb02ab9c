import httpx
import pytest

from zorlek.lib.api_client import ApiClient, NotFound, RateLimited
from zorlek.lib.errors import PlatformError, Refused


@pytest.mark.parametrize(
    ("status", "kind"), [(404, NotFound), (409, Refused), (429, RateLimited), (503, PlatformError)]
)
def test_a_failure_is_raised_by_its_status_with_the_sites_message(status, kind):
    client = ApiClient("http://127.0.0.1", "token")
    answer = httpx.Response(status, json={"detail": "Not now."})
    client.http = httpx.Client(transport=httpx.MockTransport(lambda request: answer))
    with pytest.raises(kind, match="Not now") as raised:
        client.get("/me")
    assert raised.type is kind
