"""A deployment's API, as `zorlek submit` uses it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import httpx

from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.text import printable

Json = dict[str, Any]

POLL_SECONDS = 1.0
UNDECIDED = ("queued", "trying")


class Client:
    def __init__(self, site: str, token: str) -> None:
        self._site = site.strip().rstrip("/").removesuffix("/api/v1")
        if not self._site.startswith(("http://", "https://")):
            raise InputError(f"The site's address must start with https:// or http://: {site}")
        if not re.fullmatch(r"[!-~]+", token.strip()):
            raise InputError(f"Set ZORLEK_TOKEN to a token from {self._site}/dashboard/tokens/.")
        headers = {"Authorization": f"Bearer {token.strip()}"}
        self._http = httpx.Client(headers=headers, timeout=60)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(self, path: str) -> Json:
        return self._request("GET", path)

    def post(self, path: str, **body: Any) -> Json:
        return self._request("POST", path, **body)

    def upload(self, season: str, data: bytes) -> Json:
        return self.post(f"/seasons/{season}/versions", files={"package": ("bot.zip", data)})

    def verdict(self, season: str, version: Json, wait: int, say: Callable[[str], None]) -> Json:
        """The version once it is decided, or as it stands when `wait` seconds are up."""
        deadline, said = time.monotonic() + wait, ""
        while version["status"] in UNDECIDED and time.monotonic() < deadline:
            place = version["queue_position"]
            if (state := f"Number {place} in the queue." if place else "On its trial run.") != said:
                say(said := state)
            time.sleep(POLL_SECONDS)
            with suppress(PlatformError):  # the upload is stored, so wait for the server
                version = self.get(f"/seasons/{season}/versions/{version['sha256']}")
        return version

    def _request(self, method: str, path: str, **body: Any) -> Json:
        try:
            response = self._http.request(method, f"{self._site}/api/v1{path}", **body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PlatformError(f"Cannot reach {self._site}: {error}") from error
        try:
            answer: Json = dict(response.json())
        except (ValueError, TypeError):
            moved = response.headers.get("Location")
            said = f"redirects to {moved}" if moved else f"answered {response.status_code}"
            raise PlatformError(
                printable(f"{self._site} {said}, not as Zorlek's API does.")
            ) from None
        if response.is_success:
            return answer
        passing = response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error
        raise (PlatformError if passing else Refused)(printable(str(answer.get("detail", answer))))
