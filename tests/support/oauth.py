"""An OAuth 2 provider on loopback, which answers as GitHub's and Discord's documents say."""

import json
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

CLIENT = {"client_id": "zorlek", "secret": "not-a-secret"}


class Provider(ThreadingHTTPServer):
    def __init__(self, documents):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.documents = documents  # by path; each needs the token
        self.consents = True
        self.codes, self.token = {}, secrets.token_hex()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        if address.path == "/authorize":
            return self._authorize(dict(parse_qsl(address.query)))
        if self.headers["Authorization"].split()[-1] != provider.token:
            return self._reply(401, {"message": "Bad credentials"})
        return self._reply(200, provider.documents[address.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        is_client = (form["client_id"], form["client_secret"]) == tuple(CLIENT.values())
        if is_client and self.server.codes.pop(form["code"], None) == form["redirect_uri"]:
            return self._reply(200, {"access_token": self.server.token, "token_type": "bearer"})
        return self._reply(400, {"error": "invalid_grant"})

    def _authorize(self, query):
        code = secrets.token_hex()
        self.server.codes[code] = query["redirect_uri"]
        answer = {"code": code} if self.server.consents else {"error": "access_denied"}
        back = f"{query['redirect_uri']}?{urlencode(answer | {'state': query['state']})}"
        self._reply(302, {}, Location=back)

    def _reply(self, status, document, **headers):
        body = json.dumps(document).encode()
        self.send_response(status)
        headers |= {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
