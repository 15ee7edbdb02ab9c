"""Takes its memory as a shared mapping.

Verdict: runtime_failure: The bot used more than 512 MB of memory
"""

import mmap


class Bot:
    def on_tick(self, state):
        memory = mmap.mmap(-1, 1 << 30)
        for _ in range(1024):
            memory.write(b"x" * (1 << 20))
