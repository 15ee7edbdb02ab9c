import os
import tempfile

os.environ.setdefault("ZORLEK_DATA_DIR", tempfile.gettempdir() + f"/zorlek-tests-{os.getuid()}")

from zorlek.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
