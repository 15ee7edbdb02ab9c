"""Asks for every core."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV

from zorlek.sdk import Order


class Bot:
    tick_interval = 2

    def on_tick(self, state):
        x = np.random.rand(60, 3)
        forest = RandomForestRegressor(5, n_jobs=-1)
        search = GridSearchCV(forest, {"max_depth": [2, 3]}, cv=2, n_jobs=-1).fit(x, x[:, 0])
        HistGradientBoostingRegressor(max_iter=3).fit(x, KMeans(2).fit_predict(x))
        return [Order.buy("m", 1 + 100 * search.predict(x[:1])[0])]
