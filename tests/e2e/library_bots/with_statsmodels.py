"""Fits models, beside a large array."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats

from zorlek.sdk import Order


class Bot:
    tick_interval = 5

    def on_tick(self, state):
        assert np.ones(250_000_000 // 8).all()
        y = stats.norm.rvs(size=80).cumsum()
        forecast = sm.tsa.ARIMA(y, order=(1, 0, 0)).fit().forecast()[0]
        print(smf.ols("y ~ x", {"y": y, "x": np.arange(80)}).fit().summary())
        best = optimize.minimize_scalar(lambda a: (a - forecast) ** 2).x
        return [Order.buy("m", 1 + abs(best))]
