"""Polymarket's addresses. The command and the server read the same environment variables."""

import os
from typing import NamedTuple, Self

USER_AGENT = "zorlek-arena"  # Polymarket refuses some libraries' own


class Addresses(NamedTuple):
    gamma_url: str = "https://gamma-api.polymarket.com"
    clob_url: str = "https://clob.polymarket.com"
    socket_url: str = "wss://ws-subscriptions-clob.polymarket.com/ws/market"
    data_url: str = "https://data-api.polymarket.com"

    @classmethod
    def from_environment(cls) -> Self:
        defaults = zip(cls._fields, cls(), strict=True)
        return cls(*(os.environ.get(variable(name), url).rstrip("/") for name, url in defaults))


def variable(field: str) -> str:
    return f"ZORLEK_POLYMARKET_{field.upper()}"
