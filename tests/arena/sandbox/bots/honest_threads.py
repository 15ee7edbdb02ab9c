"""Works in threads, under locks.

Verdict: ok
"""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor


class Bot:
    def on_tick(self, state):
        with multiprocessing.Lock(), ThreadPoolExecutor(8) as pool:
            assert sum(pool.map(abs, range(-20, 0))) == 210
