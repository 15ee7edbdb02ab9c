"""The client of a Zorlek site's API, for `zorlek submit`, `--season` and chain bots."""

import re
from typing import Any

import httpx

from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.http import http_client
from zorlek.lib.text import printable

LOCAL_SITE = "http://127.0.0.1:8000"

Json = dict[str, Any]


class NotFound(Refused):
    """A 404."""


class RateLimited(Refused):
    """A 429. The same request may succeed later."""


class ApiClient:
    """A 4xx raises `Refused`, with the site's message. Any other failure is a `PlatformError`."""

    def __init__(self, site: str, token: str | None = None, timeout: float = 60) -> None:
        self.site = site.strip().rstrip("/").removesuffix("/api/v1")
        if not self.site.lower().startswith(("http://", "https://")):
            raise InputError(f"The site's address must start with https:// or http://: {site}")
        if token is not None and not re.fullmatch(r"[!-~]+", token.strip()):
            raise InputError(f"Set ZORLEK_TOKEN to a token from {self.site}/dashboard/tokens/.")
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        # A redirect would drop the token, and turn a POST into a GET.
        self.http = http_client(headers=headers, timeout=timeout, follow_redirects=not token)

    def close(self) -> None:
        self.http.close()

    def get(self, path: str) -> Json:
        return self._request("GET", path)

    def post(self, path: str, **options: Any) -> Json:
        return self._request("POST", path, **options)

    def _request(self, method: str, path: str, **options: Any) -> Json:
        try:
            response = self.http.request(method, f"{self.site}/api/v1{path}", **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PlatformError(printable(f"Cannot reach {self.site}: {error}")) from error
        try:
            answer: Json = dict(response.json())
        except (ValueError, TypeError):
            moved = response.headers.get("Location")
            said = f"redirects to {moved}" if moved else f"answered {response.status_code}"
            message = f"{self.site} {said}, not as Zorlek's API does."
            raise PlatformError(printable(message)) from None
        if response.is_success:
            return answer
        refusal = {404: NotFound, 429: RateLimited}.get(response.status_code, Refused)
        detail = printable(str(answer.get("detail", answer)))[:500]
        raise refusal(detail) if response.is_client_error else PlatformError(detail)
