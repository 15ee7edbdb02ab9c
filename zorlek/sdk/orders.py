"""What a bot returns. Building an order never raises: the engine rejects a bad one."""

from typing import NamedTuple

from zorlek.sdk.hashing import steady_hash

_new = tuple.__new__  # several times quicker than a named tuple's own constructor


class Order(NamedTuple):
    """Build one with `buy`, `sell`, `cancel`, `offer` or `accept`."""

    kind: str
    market_id: str | None = None
    side: str | None = None
    size: float | None = None
    limit: float | None = None
    outcome: str | None = None
    key: str | None = None
    ttl: int | None = None
    post_only: bool = False
    to: str | None = None
    message: str = ""
    offer_id: str | None = None

    def __hash__(self) -> int:
        return steady_hash(self)

    @staticmethod
    def buy(
        market_id: str,
        size: float,
        limit: float | None = None,
        *,
        outcome: str = "yes",
        key: str | None = None,
        ttl: int | None = None,
        post_only: bool = False,
    ) -> "Order":
        """Buy `size` shares of `outcome`, at no more than `limit` each."""
        return _new(
            Order,
            ("book", market_id, "buy", size, limit, outcome, key, ttl, post_only, None, "", None),
        )

    @staticmethod
    def sell(
        market_id: str,
        size: float,
        limit: float | None = None,
        *,
        outcome: str = "yes",
        key: str | None = None,
        ttl: int | None = None,
        post_only: bool = False,
    ) -> "Order":
        """Sell `size` held shares of `outcome`, at no less than `limit` each."""
        return _new(
            Order,
            ("book", market_id, "sell", size, limit, outcome, key, ttl, post_only, None, "", None),
        )

    @staticmethod
    def cancel(market_id: str | None = None, key: str | None = None) -> "Order":
        """Cancel every open order or offer that matches what is given."""
        return Order("cancel", market_id, key=key)

    @staticmethod
    def offer(
        market_id: str,
        side: str,
        size: float,
        price: float,
        *,
        outcome: str = "yes",
        to: str | None = None,
        key: str | None = None,
        ttl: int = 60,
        message: str = "",
    ) -> "Order":
        """Offer at the desk to "buy" or "sell" at `price`, to one bot or to all."""
        return Order("offer", market_id, side, size, price, outcome, key, ttl, False, to, message)

    @staticmethod
    def accept(offer_id: str) -> "Order":
        """Accept the whole of an offer in `state.offers`."""
        return Order("accept", offer_id=offer_id)
