"""The environment, and the folder that holds a deployment's files."""

from pathlib import Path

import environ

env = environ.Env()

DATA_DIR = Path(env.str("ZORLEK_DATA_DIR", "~/.local/share/zorlek")).expanduser().resolve()
DEMO = env.bool("ZORLEK_DEMO", False)
SITE_URL = env.str("ZORLEK_SITE_URL", "http://127.0.0.1:8000").rstrip("/")
