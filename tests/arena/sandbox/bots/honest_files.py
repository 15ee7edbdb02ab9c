"""Writes in every place that it may.

Verdict: ok
"""

import dbm
import logging
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path


class Bot:
    def on_tick(self, state):
        Path(os.devnull).write_text("nothing")
        Path("/dev/stderr").write_text("nothing")
        Path("/tmp/cache/deep").mkdir(parents=True, exist_ok=True)
        Path("/").mkdir(exist_ok=True)
        Path("~/.notes").expanduser().write_text("home")
        shutil.copy2(".notes", "/tmp/cache/deep")
        Path("/tmp/cache/link").symlink_to("/platform")
        shutil.rmtree("/tmp/cache")
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile():
            Path(folder, "a").touch()
            Path(folder, "a").rename(Path(folder, "b"))
        for name in (":memory:", "notes.db"):
            sqlite3.connect(name).executescript("create table if not exists t(a); vacuum")
        dbm.open("shelf", "c").close()
        logging.FileHandler("bot.log").close()
