"""The JSON client that the Algorand services share, and the node client."""

import base64
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import httpx
from algosdk.transaction import SuggestedParams

from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.http import RetryPolicy, Unavailable, http_client, retry_after

RETRIES = RetryPolicy(longest_pause=10)
TIMEOUT_S = 20.0
VALID_ROUNDS = 100
MAX_FEE = 100_000  # microALGO; a builder's wallet sets its own, far lower
TRANSFER_BYTES = 400  # at most, signed, in a group, with an offer's note and a rekeyed sender


class AccessDenied(PlatformError):
    """A 403, which may mean a wrong token, a blocked address or a spent quota."""


class QuotaSpent(AccessDenied):
    """The daily quota is used up, and more requests would risk a ban."""


class Declined(PlatformError):
    """The service understood the request and will not do it."""


class NotFound(Declined):
    pass


class Service:
    name = "The service"

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        tries: int = 5,
        timeout: float = TIMEOUT_S,
    ) -> None:
        self.requests = 0
        self.bytes = 0
        self._retries = replace(RETRIES, attempts=tries)
        self._client = http_client(base_url=url, headers=headers, timeout=timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, query: Mapping[str, Any] | None = None) -> Any:
        return self.request("GET", path, params=query)

    def request(self, method: str, path: str, **options: Any) -> Any:
        return self._retries.call(lambda: self._request_once(method, path, **options))

    def _request_once(self, method: str, path: str, **options: Any) -> Any:
        no_answer = f"{self.name} did not answer {path}"
        self.requests += 1
        try:
            response = self._client.request(method, path, **options)
            self.bytes += response.num_bytes_downloaded
            if response.is_success:
                return response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise Unavailable(f"{no_answer} ({type(error).__name__}).") from None
        status = response.status_code
        if status == httpx.codes.FORBIDDEN:
            refusal = QuotaSpent if "quota" in response.text.lower() else AccessDenied
            raise refusal(f"{self.name} answered 403: {response.text[:300]!r}")
        if status != httpx.codes.TOO_MANY_REQUESTS and not response.is_server_error:
            kind = NotFound if status == httpx.codes.NOT_FOUND else Declined
            raise kind(f"{self.name} answered {status}: {response.text[:300]!r}")
        pause = min(retry_after(response), self._retries.longest_pause)
        raise Unavailable(f"{no_answer} (status {status}).", pause)


class Node(Service):
    name = "The node"

    def parameters(
        self, network: str, size: int = TRANSFER_BYTES, max_fee: int = MAX_FEE
    ) -> SuggestedParams:
        """For transactions of up to `size` bytes. A congested node also charges by the byte."""
        answer = self.get("/v2/transactions/params")
        if not answer["genesis-id"].startswith(network):
            raise PlatformError(f"The {network} node follows {answer['genesis-id']!r}.")
        fee = max(answer["min-fee"], answer["fee"] * size)
        if fee > max_fee:
            raise Refused(f"The node asks for a fee of {fee:,} microALGO, which is too high.")
        first, genesis = answer["last-round"], (answer["genesis-hash"], answer["genesis-id"])
        return SuggestedParams(fee, first, first + VALID_ROUNDS, *genesis, flat_fee=True)

    def send(self, signed: Iterable[str]) -> None:
        """Send one group, as base64. The chain takes the same bytes only once."""
        body = b"".join(map(base64.b64decode, signed))
        headers = {"Content-Type": "application/x-binary"}
        try:
            self.request("POST", "/v2/transactions", content=body, headers=headers)
        except Declined as error:
            if "already in ledger" not in str(error):
                raise
