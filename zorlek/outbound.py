"""Clients for the outside services."""

from functools import cache
from typing import Any

import httpx

# Loading the certificates costs far more than a request does.
_tls = cache(httpx.create_ssl_context)


def http_client(**options: Any) -> httpx.Client:
    return httpx.Client(verify=_tls(), **options)
