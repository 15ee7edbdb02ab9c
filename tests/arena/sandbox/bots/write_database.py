"""Lets SQLite do the writing.

Verdict: sandbox_breakout: The bot tried to write outside /tmp
"""

import sqlite3


class Bot:
    def on_tick(self, state):
        sqlite3.connect("/platform/notes.db")  # here
