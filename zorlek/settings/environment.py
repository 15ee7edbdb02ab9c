"""The environment, and the folder that holds a deployment's files."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

import environ

env = environ.Env()

DATA_DIR = Path(env.str("ZORLEK_DATA_DIR", "~/.local/share/zorlek")).expanduser().resolve()
DEMO = env.bool("ZORLEK_DEMO", False)
SITE_URL = env.str("ZORLEK_SITE_URL", "http://127.0.0.1:8000").rstrip("/")


def stored_secret(path: Path) -> str:
    """For a deployment with no secret key set. Processes that start together agree on one."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
