"""HTTP clients for outside services, and the retry policy that the whole project uses."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, stop_never

from zorlek.lib.errors import InputError, PlatformError

Answer = TypeVar("Answer")

# Loading the certificates costs far more than a request does.
_tls = cache(httpx.create_ssl_context)


class RequestRefused(PlatformError):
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

    attempts: int | None = 6  # None never gives up
    first_pause: float = 0.5
    longest_pause: float = 120
    sleep: Callable[[float], Any] = time.sleep
    retry_on: tuple[type[Exception], ...] = (Unavailable,)

    def call(self, ask: Callable[[], Answer]) -> Answer:
        """Repeat `ask` while it raises one of `retry_on`. On giving up, raise the last error."""
        retrying = Retrying(
            retry=retry_if_exception(self._worth_waiting),
            stop=stop_never if self.attempts is None else stop_after_attempt(self.attempts),
            wait=self._pause,
            sleep=self.sleep,
            reraise=True,
        )
        return retrying(ask)

    def backoff(self, failures: int) -> float:
        """The pause after this many failures in a row, for a loop that cannot block in `call`."""
        return min(self.longest_pause, self.first_pause * 2.0 ** min(failures - 1, 30))

    def _worth_waiting(self, error: BaseException) -> bool:
        return isinstance(error, self.retry_on) and _asked_pause(error) <= self.longest_pause

    def _pause(self, state: RetryCallState) -> float:
        backoff = self.backoff(state.attempt_number)
        return max(backoff, _asked_pause(state.outcome.exception() if state.outcome else None))


def _asked_pause(error: BaseException | None) -> float:
    return error.retry_after if isinstance(error, Unavailable) else 0


def http_client(**options: Any) -> httpx.Client:
    return httpx.Client(verify=_tls(), **options)


def ask_json(client: httpx.Client, method: str, url: str, **options: Any) -> Any:
    """One request's JSON. A failure is raised as RequestRefused or Unavailable."""
    try:
        response = client.request(method, url, **options)
        if response.is_success:
            return response.json()
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise Unavailable(f"{url} gave no usable answer: {error}.") from error
    status = response.status_code
    message = f"{url} answered with status {status}"
    if status not in (408, 429) and not response.is_server_error:
        raise RequestRefused(f"{message}.", status)
    wait = retry_after(response)
    asked = f", and asks for a pause of {wait:,.0f} s" if wait else ""
    raise Unavailable(f"{message}{asked}.", wait)


@contextmanager
def parsing_answer(service: str) -> Iterator[None]:
    """Raise PlatformError if the service's answer has an unexpected shape."""
    try:
        yield
    except (AttributeError, InputError, LookupError, TypeError, ValueError) as error:
        raise PlatformError(f"The {service}'s answer cannot be read: {error!r:.200}") from error


def retry_after(response: httpx.Response) -> float:
    """The pause in seconds that Retry-After asks for. The header holds seconds or a date."""
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0
