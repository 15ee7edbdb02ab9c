import os
import tempfile

from tests.support.nowhere import NOWHERE

os.environ.setdefault("ZORLEK_DATA_DIR", tempfile.gettempdir() + f"/zorlek-tests-{os.getuid()}")
os.environ |= NOWHERE

from zorlek.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MAINTAINERS_NEED_MFA = False
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
