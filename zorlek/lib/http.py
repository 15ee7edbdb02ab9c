"""Clients for the outside services, and the one policy for asking them again."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, TypeVar

import httpx
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential,
)

from zorlek.lib.errors import PlatformError

Answer = TypeVar("Answer")

# Loading the certificates costs far more than a request does.
_tls = cache(httpx.create_ssl_context)


class Rejected(PlatformError):
    """The service does not take this request, so asking again is no use."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(PlatformError):
    """The service is down, busy or garbled, and may answer later."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class RetryPolicy:
    """Pauses double up to `longest_pause`, and are never shorter than the service's Retry-After.

    A service that asks for more than `longest_pause` is not asked again.
    """

    attempts: int = 6
    first_pause: float = 0.5
    longest_pause: float = 120
    sleep: Callable[[float], None] = time.sleep

    def call(self, ask: Callable[[], Answer]) -> Answer:
        """Repeat `ask` while it raises Unavailable, and raise the last one when giving up."""
        retrying = Retrying(
            retry=retry_if_exception(self._worth_waiting),
            stop=stop_after_attempt(self.attempts),
            wait=self._pause,
            sleep=self.sleep,
            reraise=True,
        )
        return retrying(ask)

    def _worth_waiting(self, error: BaseException) -> bool:
        return isinstance(error, Unavailable) and error.retry_after <= self.longest_pause

    def _pause(self, state: RetryCallState) -> float:
        backoff = wait_exponential(self.first_pause, self.longest_pause)(state)
        error = state.outcome.exception() if state.outcome else None
        return max(backoff, error.retry_after if isinstance(error, Unavailable) else 0)


def http_client(**options: Any) -> httpx.Client:
    return httpx.Client(verify=_tls(), **options)


def ask_json(client: httpx.Client, method: str, url: str, **options: Any) -> Any:
    """One request's JSON. A failure is raised as Rejected or Unavailable."""
    try:
        response = client.request(method, url, **options)
        if response.is_success:
            return response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise Unavailable(f"{url} gave no usable answer: {error}.") from error
    status = response.status_code
    message = f"{url} answered with status {status}"
    if status not in (408, 429) and not response.is_server_error:
        raise Rejected(f"{message}.", status)
    wait = _retry_after(response.headers.get("Retry-After", ""))
    asked = f", and asks for a pause of {wait:,.0f} s" if wait else ""
    raise Unavailable(f"{message}{asked}.", wait)


def _retry_after(header: str) -> float:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0
