"""The work of `benchmarks.sweep` in backtesting.py. Prints each combination's round trips."""

import json
import sys

import pandas as pd
from backtesting import Backtest, Strategy


class Averages(Strategy):
    fast = 10
    slow = 100

    def init(self) -> None:
        mids = pd.Series(self.data.Close)
        lead = mids.rolling(self.fast).sum() * self.slow - mids.rolling(self.slow).sum() * self.fast
        self.lead = self.I(lambda: lead)

    def next(self) -> None:
        if self.lead[-1] > 0 and not self.position:
            self.buy(size=100)
        elif self.lead[-1] <= 0 and self.position:
            self.position.close()


if __name__ == "__main__":
    tape = pd.read_csv(sys.argv[1])
    mids = (tape.mid * 1000).round().set_axis(pd.to_datetime(tape.ts, unit="s"))
    bars = pd.DataFrame(dict.fromkeys(["Open", "High", "Low", "Close"], mids))
    backtest = Backtest(bars, Averages, cash=10**7)
    _, trades = backtest.optimize(
        **json.loads(sys.argv[2]), maximize="# Trades", return_heatmap=True
    )
    print(json.dumps([int(count) for count in trades]))
