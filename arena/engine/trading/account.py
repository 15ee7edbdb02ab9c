"""One bot's cash and shares, in whole millionths and whole shares."""

from typing import NamedTuple

from arena.engine.journal import Journal
from arena.engine.trading.validation import OrderRejected
from seasons.rules import ONE
from zorlek.sdk.wire import encode

MAX_FILLS_A_DAY = 100_000


class Position:
    """Shares in one market, those reserved by open orders and offers, and the net cash spent."""

    def __init__(self) -> None:
        self.yes = self.no = self.reserved_yes = self.reserved_no = self.cost = 0
        self.bid_yes = self.bid_no = 0  # in open buys, counted only under a position limit

    def free(self, outcome: str) -> int:
        return self.yes - self.reserved_yes if outcome == "yes" else self.no - self.reserved_no

    def held_or_bid(self, outcome: str) -> int:
        return self.yes + self.bid_yes if outcome == "yes" else self.no + self.bid_no

    def to_wire(self) -> tuple[int, int, int, int, int]:
        return self.yes, self.no, self.reserved_yes, self.reserved_no, self.cost


class Fill(NamedTuple):
    ts: int
    market_id: str
    side: str
    outcome: str
    size: int
    price: int
    fee: int
    role: str
    key: str | None


class Account:
    def __init__(self, cash: int, journal: Journal, max_position: int = 0) -> None:
        self.cash = cash
        self.max_position = max_position  # 0 is no limit
        self.reserved = 0
        self.positions: dict[str, Position] = {}
        self.fees = 0
        self.fills_today = 0
        self.traded_today = 0
        self.fills: list[Fill] = []  # since the run's progress was last taken
        self.unseen_fills: list[Fill] = []  # since the bot's last call
        self.moved: dict[str, Position] = {}  # since the bot's last call
        self.changed = True  # since the bot's last call
        self.paired: set[str] = set()  # markets that may hold both YES and NO
        self._journal = journal
        self._write = journal.unlinked.append
        self._quoted: dict[str, str] = {}  # market ids as JSON strings

    def fill(self, fill: Fill) -> None:
        ts, market_id, side, outcome, size, price, fee, role, _ = fill
        position = self.positions.get(market_id)
        if position is None:
            position = self.positions[market_id] = Position()
        gained = size if side == "buy" else -size
        if outcome == "yes":
            position.yes += gained
        else:
            position.no += gained
        spent = gained * price + fee
        position.cost += spent
        self._note_change(market_id, position)
        self.cash -= spent
        self.fees += fee
        self.fills_today += 1
        self.traded_today += size * price
        self.fills.append(fill)
        self.unseen_fills.append(fill)
        self.changed = True
        quoted = self._quoted.get(market_id) or self._quoted.setdefault(
            market_id, encode(market_id)
        )
        self._write(
            f'{{"ts":{ts},"is":"fill","market_id":{quoted},"side":"{side}",'
            f'"outcome":"{outcome}","size":{size},"price":{price},"fee":{fee},"role":"{role}"'
        )

    def reserve_shares(self, market_id: str, outcome: str, size: int) -> None:
        """A negative size releases them."""
        position = self.positions[market_id]
        if outcome == "yes":
            position.reserved_yes += size
        else:
            position.reserved_no += size
        self._note_change(market_id, position)

    def count_bid(self, market_id: str, outcome: str, size: int) -> None:
        """Count an open buy towards the position limit. A negative size releases it."""
        if self.max_position:
            position = self.positions.get(market_id)
            if position is None:
                position = self.positions[market_id] = Position()
            if outcome == "yes":
                position.bid_yes += size
            else:
                position.bid_no += size

    def require_room(self, market_id: str, outcome: str, size: int) -> None:
        if self.max_position:
            position = self.positions.get(market_id)
            used = position.held_or_bid(outcome) if position else 0
            if used + size > self.max_position:
                raise OrderRejected(
                    "position_limit",
                    f"needs room for {size} {outcome.upper()}, {used} of {self.max_position} "
                    "held or bid for",
                )

    def require_rate(self) -> None:
        if self.fills_today >= MAX_FILLS_A_DAY:
            raise OrderRejected("rate_limited", f"{MAX_FILLS_A_DAY:,} fills already today")

    def require_cash(self, needed: int) -> None:
        free = self.cash - self.reserved
        if needed > free:
            # Round the need up and the cash down, so that the message never shows them equal.
            needs, has = -(-needed // 10_000) / 100, free // 10_000 / 100
            raise OrderRejected("insufficient_cash", f"needs {needs:.2f}, {has:.2f} free")

    def require_shares(self, market_id: str, outcome: str, size: int) -> None:
        position = self.positions.get(market_id)
        free = position.free(outcome) if position else 0
        if size > free:
            raise OrderRejected(
                "insufficient_shares", f"needs {size} {outcome.upper()}, {free} free"
            )

    def merge(self) -> None:
        """Turn each unreserved pair of a YES and a NO share into a dollar."""
        for market_id in self.paired:
            position = self.positions[market_id]
            if pairs := min(position.free("yes"), position.free("no")):
                self._redeem(market_id, pairs, pairs, pairs * ONE)
        self.paired.clear()

    def pay_out(self, ts: int, market_id: str, payout: int) -> None:
        """The market's orders and offers must have been cancelled."""
        position = self.positions.get(market_id)
        if position and (position.yes or position.no):
            yes, no = position.yes, position.no
            paid = yes * payout + no * (ONE - payout)
            self._redeem(market_id, yes, no, paid)
            self._journal.write(ts, "payout", market_id=market_id, yes=yes, no=no, paid=paid)

    def forget(self, market_id: str) -> None:
        """The market has paid, and the bot has been shown that."""
        self.positions.pop(market_id, None)
        self._quoted.pop(market_id, None)

    def _redeem(self, market_id: str, yes: int, no: int, paid: int) -> None:
        position = self.moved[market_id] = self.positions[market_id]
        position.yes -= yes
        position.no -= no
        position.cost -= paid
        self.cash += paid
        self.changed = True

    def _note_change(self, market_id: str, position: Position) -> None:
        self.moved[market_id] = position
        if position.yes and position.no:
            self.paired.add(market_id)
