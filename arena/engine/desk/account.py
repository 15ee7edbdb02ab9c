"""One bot's side of the desk. All that the desk shows or does to the bot is journalled here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from arena.engine.journal import Journal
from arena.engine.trading import validation
from arena.engine.trading.account import Account, Fill
from arena.engine.trading.book import Book
from arena.engine.trading.orders import OrderRequest
from arena.engine.trading.validation import OrderRejected
from arena.engine.window import NEVER
from seasons.rules import ONE
from zorlek.lib.text import printable
from zorlek.sdk.wire import MAX_TEXT

MAX_OFFERS = 10
MAX_TTL = 3_600
MAX_BOT_ID = 100
CHAT_EVERY = 60
GONE = OrderRejected(
    "offer_gone", "the offer was taken, withdrawn or ran out before the desk cleared"
)


class Offer(NamedTuple):
    id: str
    from_bot: str
    market_id: str
    side: str
    outcome: str
    size: int
    price: int
    message: str
    to: str | None
    expires_at: int


class Deal(NamedTuple):
    """A settled offer. `mid` is its outcome's midpoint at settlement, in millionths."""

    ts: int
    offer: Offer
    taker: str
    mid: int


class DeskAccount:
    def __init__(self, bot_id: str | None, account: Account, book: Book, journal: Journal) -> None:
        """`bot_id` is None outside an arena."""
        self.bot_id = bot_id
        self.offers: dict[str, Offer] = {}
        self.shown: dict[str, Offer] = {}
        self.accepting: dict[str, Offer] = {}
        self.deals: list[Deal] = []
        self.chat: list[tuple[int, str]] = []
        self.gain = 0  # over all its deals, each valued at its mid
        self.next_expiry = NEVER
        self.acted_at = -NEVER  # the latest second that gave the desk something to clear
        self.changed = False  # since the bot's last call
        self._account, self._book, self._journal = account, book, journal
        self._keys: dict[str, str | None] = {}
        self._made = 0
        self._said_at = -NEVER

    def offer(self, ts: int, request: OrderRequest) -> None:
        market_id, side, outcome = request.market_id, request.side, request.outcome
        key, to, message = request.key, request.to, request.message
        bot_id = self._require_desk()
        if isinstance(key, str) and isinstance(market_id, str):
            self.cancel(ts, market_id, key)
        self._book.open_row(market_id)
        validation.check_choices(side, outcome, key)
        size = validation.shares(request.size)
        price = validation.on_grid(request.limit, side == "buy", "price")
        expires_at = ts + validation.lifetime(request.ttl, MAX_TTL)
        if to is not None and (not isinstance(to, str) or len(to) > MAX_BOT_ID or to == bot_id):
            raise validation.invalid("to", "another bot's id", to)
        if not isinstance(message, str) or len(message) > MAX_TEXT:
            raise validation.invalid(
                "message", f"a string of at most {MAX_TEXT} characters", message
            )
        self._account.require_rate()
        if side == "sell":
            self._account.require_shares(market_id, outcome, size)
        else:
            self._account.require_room(market_id, outcome, size)
        if len(self.offers) >= MAX_OFFERS:
            raise OrderRejected("too_many_orders", f"{MAX_OFFERS} offers are open")
        if side == "buy":
            self._account.require_cash(size * price)
        self._made += 1
        name, text = f"{bot_id}:{self._made}", printable(message).strip()
        offer = Offer(name, bot_id, market_id, side, outcome, size, price, text, to, expires_at)
        self.offers[name], self._keys[name] = offer, key
        self._reserve(offer, size)
        self.next_expiry = min(self.next_expiry, expires_at)
        self.acted_at = ts

    def accept(self, ts: int, offer_id: Any) -> None:
        self._require_desk()
        offer = self.shown.get(offer_id) if isinstance(offer_id, str) else None
        if offer is None or offer.expires_at < ts:
            raise OrderRejected("unknown_offer", f"no offer {offer_id!r:.80} is open to this bot")
        self._account.require_rate()
        self.accepting[offer.id] = offer
        self.acted_at = ts

    def say(self, ts: int, text: str) -> None:
        if self.bot_id is not None and ts >= self._said_at + CHAT_EVERY:
            line = printable(text[:MAX_TEXT]).strip()
            if line:
                self._said_at = ts
                self.chat.append((ts, line))
                self._journal.write(ts, "say", text=line)

    def cancel(self, ts: int, market_id: object = None, key: object = None) -> None:
        if self._drop(
            lambda o: market_id in (None, o.market_id) and key in (None, self._keys[o.id])
        ):
            self.acted_at = ts

    def targets(self) -> list[tuple[str, str | None]]:
        """The market and key of each open offer."""
        return [(offer.market_id, self._keys[offer.id]) for offer in self.offers.values()]

    def expire(self, ts: int) -> None:
        self._drop(lambda offer: offer.expires_at <= ts)
        self.next_expiry = min((offer.expires_at for offer in self.offers.values()), default=NEVER)

    def lapse(self, market_id: str | None = None) -> None:
        """Drop own and shown offers at a resolution or outage. It is not journalled."""
        self._drop(lambda offer: market_id in (None, offer.market_id))
        if self.shown:
            self.shown = {
                o.id: o for o in self.shown.values() if market_id not in (None, o.market_id)
            }
            self.changed = self._account.changed = True

    def require_can_accept(self, offer: Offer) -> None:
        """Raises `OrderRejected` unless this bot can take the offer now."""
        row = self._book.row(offer.market_id)
        if row < 0 or not self._book.window.has_midpoint(row):
            raise OrderRejected("no_midpoint", "the market had no midpoint when the desk cleared")
        if offer.side == "sell":
            self._account.require_room(offer.market_id, offer.outcome, offer.size)
            self._account.require_cash(offer.size * offer.price)
        else:
            self._account.require_shares(offer.market_id, offer.outcome, offer.size)

    def deal(self, ts: int, offer_id: str, taker: str) -> None:
        """Settle this bot's side of its own offer, or of one that it accepted."""
        if taker == self.bot_id:
            offer = self.accepting.pop(offer_id)
            self.require_can_accept(offer)
            side, key = "sell" if offer.side == "buy" else "buy", None
        else:
            offer, key = self.offers[offer_id], self._keys[offer_id]
            side = offer.side
            self._drop(lambda own: own is offer)
        mark = self._book.window.mark[self._book.row(offer.market_id)]
        deal = Deal(ts, offer, taker, mark if offer.outcome == "yes" else ONE - mark)
        self.deals.append(deal)
        self._journal.write(ts, "dealt", offer_id=offer_id, taker=taker, mid=deal.mid)
        market_id, size, price = offer.market_id, offer.size, offer.price
        self.gain += size * (deal.mid - price if side == "buy" else price - deal.mid)
        self._account.fill(Fill(ts, market_id, side, offer.outcome, size, price, 0, "peer", key))

    def show(self, ts: int, added: list[Offer], removed: list[str], log_head: str = "") -> None:
        """If `log_head` is given, the journal records that hash in place of the offers."""
        if log_head:
            self._journal.write(ts, "shown", desk_log=log_head)
        else:
            self._journal.write(ts, "shown", added=added, removed=removed)
        gone = set(removed)
        kept = [o for o in self.shown.values() if o.expires_at > ts and o.id not in gone]
        self.shown = {offer.id: offer for offer in kept + added}
        self.changed = self._account.changed = True

    def news(self) -> dict[str, Any]:
        self.changed = False
        shown, own = self.shown.values(), self.offers.values()
        return {"offers": list(map(tuple, shown)), "own_offers": list(map(tuple, own))}

    def _require_desk(self) -> str:
        if self.bot_id is None:
            raise OrderRejected("no_desk", "only arena seasons have a desk")
        return self.bot_id

    def _drop(self, chosen: Callable[[Offer], bool]) -> bool:
        dropped = list(filter(chosen, self.offers.values()))
        for offer in dropped:
            del self.offers[offer.id], self._keys[offer.id]
            self._reserve(offer, -offer.size)
        return bool(dropped)

    def _reserve(self, offer: Offer, size: int) -> None:
        if offer.side == "buy":
            self._account.reserved += size * offer.price
            self._account.count_bid(offer.market_id, offer.outcome, size)
        else:
            self._account.reserve_shares(offer.market_id, offer.outcome, size)
        self.changed = self._account.changed = True
