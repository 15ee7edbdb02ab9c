"""Looks for packages without importing one that is off the list.

Verdict: ok
"""

import copy
import importlib.util
import pickle
import zoneinfo
from contextlib import suppress


class Bot:
    def on_tick(self, state):
        assert importlib.util.find_spec("requests") is None
        with suppress(ImportError):
            importlib.import_module("numpy")  # allowed, but not pinned
        with suppress(ImportError):
            importlib.import_module("winreg")
        with suppress(KeyError):
            zoneinfo.ZoneInfo("No/Where")  # tries tzdata
        assert pickle.loads(pickle.dumps(copy.deepcopy(state.ticks))) == state.ticks
