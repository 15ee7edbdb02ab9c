"""Discord's webhook route, on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

WEBHOOK = "https://discord.com/api/webhooks/123/secret-token"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.status
        if len(message["content"].encode("utf-16-le")) > 4_000:
            status = 400
        if not re.fullmatch(r"DiscordBot \(\S+, \S+\)", self.headers["User-Agent"]):
            status = 403
        if self.path != "/api/v10/webhooks/123/secret-token?wait=true":
            status = 404
        self.server.requests += 1
        if status < 300:
            self.server.messages.append(message)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def discord(settings):
    """`messages` has what was posted. Set `status` to make it fail."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.status, server.messages, server.requests = 200, [], 0
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        settings.DISCORD_URL = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()
