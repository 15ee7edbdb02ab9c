"""What a backtest found, and its JSON. Amounts are in dollars."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from ratings.scoring.composite import Score
from ratings.scoring.luck import Luck
from submissions.checks.problems import Rejected
from zorlek.research.backtests.conditions import Setup
from zorlek.research.backtests.fills import Attribution
from zorlek.research.bots.params import Params

_VERDICT = ("status", "reason", "problems", "warnings")
_NULL_IF_IT_NEVER_RAN = (
    *("calls", "lost", "fills", "rejections", "cash", "equity", "fees", "closes", "score"),
    *("unpaid", "unscored", "trading_days", "journal_hash", "replay_seconds"),
    *("tick_interval", "luck", "markets", "attribution"),
)


@dataclass(frozen=True, kw_only=True)
class RunLuck(Luck):
    """With the variances behind t, so that the folds of a walk forward can be added up."""

    variance: float
    largest_variance: float


@dataclass(frozen=True, kw_only=True)
class Figures:
    """One bot's run. `score`, `score_parts` and `luck` are None unless its status is ok."""

    status: str  # ok, rejected, disqualified, or failed if its process died
    reason: str | None = None
    problems: list[str]
    warnings: list[str] = field(default_factory=list)
    calls: int = 0
    lost: int = 0
    fills: int = 0
    rejections: dict[str, int] = field(default_factory=dict)
    rejection_examples: dict[str, str] = field(default_factory=dict)
    cash: float = 0
    equity: float = 0
    unpaid: float = 0
    unscored: float = 0
    fees: float = 0
    closes: list[float] = field(default_factory=list)
    score: float | None = None
    trading_days: int = 0
    journal_hash: str = ""
    replay_seconds: float = 0
    score_parts: Score | None = None
    tick_interval: int | None = None
    luck: RunLuck | None = None
    markets: dict[str, float] = field(default_factory=dict)  # each one's PnL, the greatest first
    attribution: Attribution = field(default_factory=Attribution)
    bot: str = ""  # empty if it never ran, and then the figures are null in the JSON
    entry: str = ""
    params: Params = field(default_factory=dict)

    @classmethod
    def rejected(cls, refusal: Rejected) -> Self:
        verdict = {name: getattr(refusal, name) for name in _VERDICT}
        return cls(**verdict, entry=refusal.entry)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def to_json(self) -> dict[str, Any]:
        if self.bot:
            luck = self.luck and self.luck.to_json()
            return asdict(self) | {"luck": luck, "attribution": self.attribution.to_json()}
        verdict = {name: getattr(self, name) for name in _VERDICT}
        verdict |= dict.fromkeys(_NULL_IF_IT_NEVER_RAN)
        if self.status == "failed":
            return verdict | {"score_parts": None, "params": self.params}
        return verdict | {"entry": self.entry or None}


@dataclass(frozen=True)
class DeskRecord:
    """One bot's matches at the local desk. The last four are None if it had none."""

    bot: str
    reason: str | None
    equity: float
    wins: int
    draws: int
    losses: int
    edge: float | None
    rating: float | None
    rd: float | None
    division: str | None


@dataclass(frozen=True)
class Comparison:
    difference: float | None  # the first's lead in score
    keeps_sign: float | None  # the share of resamplings in which the leader stays ahead
    verdict: str


@dataclass(frozen=True)
class BacktestResult:
    figures: Figures
    setup: Setup
    desk: list[DeskRecord] | None
    versus: "tuple[BacktestResult, Comparison] | None" = None

    @property
    def status(self) -> str:
        return self.figures.status

    @property
    def main_run(self) -> Figures:
        return self.figures

    def to_json(self) -> dict[str, Any]:
        document = self.figures.to_json() | self.setup.to_json()
        document["desk"] = self.desk and [asdict(record) for record in self.desk]
        if self.versus:
            other, comparison = self.versus
            document["versus"] = other.to_json() | asdict(comparison)
        return document


def equity_notes(unpaid: float, unscored: float) -> list[str]:
    """What a reader should know about a result's equity."""
    notes = []
    if unpaid:
        notes.append(
            f"{unpaid:,.2f} of the equity is in markets that have ended and not paid. Those "
            "shares are valued at their last mark."
        )
    if unscored:
        notes.append(f"{unscored:,.2f} of the equity was gained at the desk, and does not score.")
    return notes
