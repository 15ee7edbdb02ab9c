"""Uses sockets that lead nowhere else.

Verdict: ok
"""

import asyncio
import socket
from pathlib import Path


class Bot:
    def on_tick(self, state):
        asyncio.run(asyncio.to_thread(socket.socket().close))
        socket.socketpair()[0].close()
        assert socket.gethostbyname(socket.getfqdn())
        Path("own.sock").unlink(missing_ok=True)
        with socket.create_server("own.sock", family=socket.AF_UNIX):
            socket.socket(socket.AF_UNIX).connect("own.sock")
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
