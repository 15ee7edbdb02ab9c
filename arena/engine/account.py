"""One bot's cash and shares, in whole millionths and whole shares."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.engine.journal import Journal
from arena.engine.validation import Rejected
from seasons.rules import ONE
from zorlek.sdk.wire import encode

MAX_FILLS_A_DAY = 100_000

# YES, NO, reserved YES, reserved NO, net cash spent. Immutable, since a bot may keep it.
Position = tuple[int, int, int, int, int]
FLAT: Position = (0, 0, 0, 0, 0)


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


PlainFill = tuple[int, str, str, str, int, int, int, str, str | None]


class Account:
    def __init__(self, cash: int, market_ids: Iterable[str], journal: Journal) -> None:
        self.cash = cash
        self.reserved = 0
        self.positions: dict[str, Position] = {}
        self.fees = 0
        self.fills_today = 0
        self.traded_today = 0
        self.fills: list[PlainFill] = []  # since the run's progress was last taken
        self.unseen_fills: list[PlainFill] = []  # since the bot's last call
        self.moved: dict[str, Position] = {}  # since the bot's last call
        self.changed = True  # since the bot's last call
        self.paired: set[str] = set()  # markets that may have shares to merge
        self._journal = journal
        self._write = journal.unlinked.append
        self._quoted = {market_id: encode(market_id) for market_id in market_ids}

    def fill(self, fill: PlainFill) -> None:
        ts, market_id, side, outcome, size, price, fee, role, _ = fill
        yes, no, reserved_yes, reserved_no, cost = self.positions.get(market_id, FLAT)
        gained = size if side == "buy" else -size
        if outcome == "yes":
            yes += gained
        else:
            no += gained
        spent = gained * price + fee
        position = (yes, no, reserved_yes, reserved_no, cost + spent)
        self.positions[market_id] = self.moved[market_id] = position
        if yes and no:
            self.paired.add(market_id)
        self.cash -= spent
        self.fees += fee
        self.fills_today += 1
        self.traded_today += size * price
        self.fills.append(fill)
        self.unseen_fills.append(fill)
        self.changed = True
        self._write(
            f'{{"ts":{ts},"is":"fill","market_id":{self._quoted[market_id]},"side":"{side}",'
            f'"outcome":"{outcome}","size":{size},"price":{price},"fee":{fee},"role":"{role}"'
        )

    def reserve_shares(self, market_id: str, outcome: str, size: int) -> None:
        """A negative size releases them."""
        yes, no, reserved_yes, reserved_no, cost = self.positions[market_id]
        if outcome == "yes":
            reserved_yes += size
        else:
            reserved_no += size
        position = (yes, no, reserved_yes, reserved_no, cost)
        self.positions[market_id] = self.moved[market_id] = position
        if yes and no:
            self.paired.add(market_id)

    def require_rate(self) -> None:
        if self.fills_today >= MAX_FILLS_A_DAY:
            raise Rejected("rate_limited", f"{MAX_FILLS_A_DAY:,} fills already today")

    def require_cash(self, needed: int) -> None:
        free = self.cash - self.reserved
        if needed > free:
            # Rounded apart, so that the two figures never read the same.
            needs, has = -(-needed // 10_000) / 100, free // 10_000 / 100
            raise Rejected("insufficient_cash", f"needs {needs:.2f}, {has:.2f} free")

    def require_shares(self, market_id: str, outcome: str, size: int) -> None:
        yes, no, reserved_yes, reserved_no, _ = self.positions.get(market_id, FLAT)
        free = yes - reserved_yes if outcome == "yes" else no - reserved_no
        if size > free:
            raise Rejected("insufficient_shares", f"needs {size} {outcome.upper()}, {free} free")

    def merge(self) -> None:
        for market_id in self.paired:
            yes, no, reserved_yes, reserved_no, cost = self.positions[market_id]
            pairs = min(yes - reserved_yes, no - reserved_no)
            if pairs:
                paid = pairs * ONE
                merged = (yes - pairs, no - pairs, reserved_yes, reserved_no, cost - paid)
                self.positions[market_id] = self.moved[market_id] = merged
                self.cash += paid
                self.changed = True
        self.paired.clear()

    def pay_out(self, ts: int, market_id: str, payout: int) -> None:
        yes, no, _, _, cost = self.positions.get(market_id, FLAT)
        if yes or no:
            paid = yes * payout + no * (ONE - payout)
            self.positions[market_id] = self.moved[market_id] = (0, 0, 0, 0, cost - paid)
            self.cash += paid
            self.changed = True
            self._journal.write(ts, "payout", market_id=market_id, yes=yes, no=no, paid=paid)
