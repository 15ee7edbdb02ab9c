import os
import socket
import tempfile

os.environ.setdefault("ZORLEK_DATA_DIR", tempfile.gettempdir() + f"/zorlek-tests-{os.getuid()}")

# No test, nor any process that it starts, may reach Polymarket. This port is held and never opens.
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
for _name, _scheme in (("GAMMA", "http"), ("CLOB", "http"), ("SOCKET", "ws")):
    _variable = f"ZORLEK_POLYMARKET_{_name}_URL"
    if not os.environ.get(_variable, "").startswith(f"{_scheme}://127.0.0.1:"):
        os.environ[_variable] = f"{_scheme}://127.0.0.1:{_closed.getsockname()[1]}"
# Nothing can listen on port 0, so neither a test nor a process that it starts reaches a service.
for service in ("MAINNET_INDEXER", "TESTNET_INDEXER", "MAINNET_NODE", "TESTNET_NODE", "VESTIGE"):
    os.environ[f"ZORLEK_{service}_URL"] = "http://127.0.0.1:0"

from zorlek.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MAINTAINERS_NEED_MFA = False
