"""Calls what makes the standard library look for helper programs.

Verdict: ok
"""

import ctypes.util
import getpass
import platform
import uuid


class Bot:
    def on_tick(self, state):
        print(platform.processor(), platform.architecture(), platform.platform())
        print(ctypes.util.find_library("m"), uuid.getnode(), uuid.uuid1(), getpass.getuser())
