"""What an account was worth along the way: its valuations, daily closes and trading days."""

from collections.abc import Mapping

from arena.engine.journal import Journal
from arena.engine.trading.account import Account
from arena.engine.trading.book import Book
from arena.tape.block import MarketInfo
from seasons.rules import DAY, ONE, Rules

TRADING_DAY_SHARE = 100  # a day counts if 1/100 of starting cash was traded or is held


class Valuations:
    def __init__(
        self,
        rules: Rules,
        account: Account,
        book: Book,
        journal: Journal,
        first_ts: int,
        sample_every: int,
    ) -> None:
        if DAY % sample_every:
            raise ValueError("Valuations must fall on every close.")
        self.sample_every = sample_every
        self.closes: list[int] = []  # as the composite reads them
        self.trading_days = 0
        self.samples = [(first_ts - 1, account.cash)]
        self._account, self._book, self._journal = account, book, journal
        self._rules = rules
        self._starting_cash = account.cash
        self._valued_at = first_ts - 1

    def shares_worth(self) -> int:
        held = self._account.positions.items()
        return sum(self._book.worth(name, p.yes, p.no) for name, p in held if p.yes or p.no)

    def unpaid(self, markets: Mapping[str, MarketInfo], ts: int) -> int:
        """The worth of shares whose market had ended by `ts`. A payout would have redeemed them."""
        return sum(
            self._book.worth(name, held.yes, held.no)
            for name, held in self._account.positions.items()
            if (held.yes or held.no) and (end := markets[name].end_ts) is not None and end <= ts
        )

    def unscored(self, desk_gain: int) -> int:
        return 0 if self._rules.score_desk_gains else max(0, desk_gain)

    def equity(self) -> int:
        return self._account.cash + self.shares_worth()

    def value(self, ts: int) -> None:
        if ts > self._valued_at:
            self._valued_at = ts
            self.samples.append((ts, self.equity()))

    def close(self, ts: int, desk_gain: int) -> None:
        account, at_risk = self._account, self.shares_worth()
        equity = account.cash + at_risk
        if self._rules.net_holdings:  # a YES and a NO share are worth 1 together at any mark
            at_risk -= ONE * sum(min(held.yes, held.no) for held in account.positions.values())
        traded = max(account.traded_today, at_risk) * TRADING_DAY_SHARE >= self._starting_cash
        unscored = self.unscored(desk_gain)
        self.closes.append(equity - unscored)
        self.trading_days += traded
        account.fills_today = account.traded_today = 0
        extra = {"unscored": unscored} if unscored else {}
        self._journal.write(ts, "close", equity=equity, trading_day=traded, **extra)
