"""One backtest: its conditions, its run and its figures."""
