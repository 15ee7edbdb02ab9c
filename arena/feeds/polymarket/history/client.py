"""The HTTP client that one fetch uses for Gamma, the Data API and the CLOB."""

from collections.abc import Callable
from typing import Any, TypeVar

from arena.feeds.polymarket.addresses import USER_AGENT, Addresses
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import RetryPolicy, ask_json, http_client

Read = TypeVar("Read")


class Client:
    def __init__(self, venue: Addresses, retries: RetryPolicy) -> None:
        self.venue, self.retries = venue, retries
        self.http = http_client(headers={"User-Agent": USER_AGENT}, timeout=30)

    def close(self) -> None:
        self.http.close()

    def get(self, url: str, read: Callable[[Any], Read], **query: str | int) -> Read:
        """The reply as `read` understands it."""
        reply = self.retries.call(lambda: ask_json(self.http, "GET", url, params=query))
        try:
            return read(reply)
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            raise PlatformError(f"{url} answered in a form that Zorlek cannot read.") from error
