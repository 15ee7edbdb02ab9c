"""The progress and summary that a run reports. Amounts are whole millionths."""

from dataclasses import dataclass, field
from typing import Literal

from arena.engine.desk.account import Deal
from arena.engine.trading.account import Fill

Status = Literal["running", "finished", "disqualified"]


@dataclass(frozen=True)
class Progress:
    """What happened since progress was last taken."""

    journal: bytes
    fills: list[Fill]
    deals: list[Deal]  # both bots of a deal have it
    chat: list[tuple[int, str]]
    valuations: list[tuple[int, int]]  # the equity at the end of a second
    paid: dict[str, int]  # the PnL of each traded market that has paid


@dataclass(frozen=True)
class LedgerTotals:
    """What the event ledger makes of the run so far. Variances are in dollars squared."""

    t: float  # the t-statistic of the luck figure
    events: int  # how many the bot traded
    variance: float
    largest_variance: float
    spread: int  # gained by trading at better prices than the mark
    open_pnl: dict[str, int]  # of each traded market that has not paid


@dataclass(frozen=True)
class Summary:
    """The whole run so far."""

    status: Status
    reason: str | None
    sentence: str  # why it is disqualified
    reached_ts: int
    built_ts: int | None  # when the bot now running was built
    tick_interval: int | None
    calls: int
    lost: int
    lost_allowed: int  # the most calls it may lose, if it is called until the tape ends
    losses: dict[str, int]  # the first few causes, as sentences, with their counts
    fills: int
    rejections: dict[str, int]
    cash: int
    equity: int
    unpaid: int  # of the equity: shares in markets that have passed their end and not paid
    unscored: int  # of the equity: the net gain at the desk, which the composite leaves out
    fees: int
    closes: list[int]
    trading_days: int
    journal_hash: str
    ledger: LedgerTotals | None  # None after a restore from a checkpoint that has no ledger
    rejection_examples: dict[str, str] = field(default_factory=dict)  # each code's first message
    out_of_time_ts: int | None = None  # after which the bot was no longer called

    @property
    def loss_sentences(self) -> list[str]:
        return [f"{why} Calls lost this way: {count:,}." for why, count in self.losses.items()]

    @property
    def is_disqualified(self) -> bool:
        return bool(self.reason)

    @property
    def luck_t(self) -> float | None:
        return self.ledger.t if self.ledger else None

    @property
    def luck_events(self) -> int | None:
        return self.ledger.events if self.ledger else None
