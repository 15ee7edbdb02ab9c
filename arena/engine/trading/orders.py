"""An order as the bot sent it, and as it rests on the book. Prices are in millionths."""

from typing import Any

from seasons.rules import ONE


class OrderRequest:
    """The fields of an SDK `Order`. They are unchecked, so each may be any JSON value."""

    def __init__(self, fields: list[Any]) -> None:
        (
            self.kind, self.market_id, self.side, self.size, self.limit, self.outcome,
            self.key, self.ttl, self.post_only, self.to, self.message, self.offer_id,
        ) = fields  # fmt: skip


class RestingOrder:
    """The unfilled part of a limit order."""

    def __init__(
        self,
        serial: int,
        market_id: str,
        side: str,
        outcome: str,
        limit: int,
        remaining: int,
        key: str | None,
        expires_at: int | None,
        queue: float,
        market_number: int,
    ) -> None:
        self.serial, self.key, self.expires_at = serial, key, expires_at
        self.market_id, self.market_number = market_id, market_number
        self.side, self.outcome, self.limit, self.remaining = side, outcome, limit, remaining
        self.queue = queue  # the whole shares ahead of it, or infinity
        self.id = serial if key is None else (market_id, key)
        # The tape quotes YES only: buying NO is selling YES at one less the price.
        self.at_ask = (side == "buy") == (outcome == "yes")
        self.yes_limit = limit if outcome == "yes" else ONE - limit

    def to_wire(self) -> tuple[Any, ...]:
        return (
            self.serial, self.market_id, self.side, self.outcome,
            self.limit, self.remaining, self.key, self.expires_at, self.queue,
        )  # fmt: skip
