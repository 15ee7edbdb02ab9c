"""Polymarket on loopback: Gamma, the CLOB's books and the market channel, quirks included.

with Polymarket() as venue:
    venue.add("rain", bid=0.40, ask=0.42)
    env = os.environ | venue.environment  # points Zorlek at it
    venue.quote("rain", 0.45, 0.47)
    venue.resolve("rain", 1)
"""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from arena.feeds.polymarket.addresses import Addresses, variable
from tests.support.polymarket_gamma import Gamma

ECHO = "ECHO"  # the venue does not know this message, and says so


class Polymarket(Gamma):
    def __init__(self):
        super().__init__()
        self.books = {}  # slug to (bids, asks) of YES, each price text to size text
        self.requests = []  # (path, query) of each HTTP request
        self.messages = []  # all that clients sent over the socket
        self.connections = 0
        self.frozen = False  # the socket answers PING and says nothing else
        self.mute = False  # the socket says nothing at all
        self.opening = None  # a frame to send in place of the opening books
        self.failing = {}  # path to the status that it answers with
        self.refusing = False  # the socket closes as soon as it opens
        self._subscribers = {}
        self._lock = threading.RLock()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.venue = self
        self._sockets = serve(self._talk, "127.0.0.1", 0, ping_interval=None, close_timeout=1)
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        http = f"http://127.0.0.1:{self._http.server_port}"
        socket = f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}"
        self.addresses = Addresses(http, http, socket, http)
        self.environment = {variable(name): url for name, url in self.addresses._asdict().items()}
        return self

    def __exit__(self, *_):
        self.drop()
        self._sockets.shutdown()
        self._http.shutdown()
        self._http.server_close()

    def add(self, slug, bid=None, ask=None, size=1000, **fields):
        """List a market. It has a book if it is given a side."""
        self.list_market(slug, **fields)
        if bid or ask:
            self.quote(slug, bid, ask, size)
        return self.records[slug]

    def quote(self, slug, bid, ask, size=1000):
        """Make these the only levels, and send the changes for both tokens."""
        with self._lock:
            old = self.books.get(slug, ({}, {}))
            new = self.books[slug] = [{f"{p:g}": str(size)} if p else {} for p in (bid, ask)]
            yes, no = self.tokens(slug)
            best = {"best_bid": f"{bid or 0:g}", "best_ask": f"{ask or 1:g}"}
            mirrored = {"best_bid": _flip(best["best_ask"]), "best_ask": _flip(best["best_bid"])}
            for at, (side, other) in enumerate([("BUY", "SELL"), ("SELL", "BUY")]):
                for price, size in (dict.fromkeys(old[at], "0") | new[at]).items():
                    one = {"asset_id": yes, "price": price, "size": size, "side": side}
                    two = one | {"asset_id": no, "price": _flip(price), "side": other}
                    changes = [one | best, two | mirrored]
                    self._announce(slug, "price_change", price_changes=changes)

    def trade(self, slug, price, size, outcome="yes"):
        token = self.tokens(slug)[outcome == "no"]
        fields = {"asset_id": token, "price": f"{price:g}", "size": str(size), "side": "BUY"}
        self._announce(slug, "last_trade_price", **fields)

    def resolve(self, slug, payout, announce=True):
        """Empty the book, perhaps say why, and close the market in Gamma."""
        self.quote(slug, None, None)
        del self.books[slug]
        prices = json.dumps([f"{payout:g}", f"{1 - payout:g}"])
        v2 = self.records[slug].get("version") == "v2"
        status = "resolutionStatus" if v2 else "umaResolutionStatus"
        self.records[slug] |= {"closed": True, status: "resolved", "outcomePrices": prices}
        if announce:
            tokens = self.tokens(slug)
            winner = {"winning_asset_id": tokens[payout == 0]} if payout in (0, 1) else {}
            self._announce(slug, "market_resolved", assets_ids=tokens, **winner)
            self._close_finished_sockets()

    def send(self, frame):
        """Send text or JSON to every subscriber."""
        with self._lock:
            for socket in self._subscribers:
                self._send(socket, frame)

    def drop(self):
        for socket in list(self._subscribers):
            socket.close(1013)

    @property
    def subscribed(self):
        with self._lock:
            return set().union(*self._subscribers.values())

    def book_of(self, token):
        for slug, (bids, asks) in list(self.books.items()):
            if token in self.tokens(slug):
                if token != self.tokens(slug)[0]:
                    bids, asks = ({_flip(p): s for p, s in side.items()} for side in (asks, bids))
                sides = {"bids": _levels(bids), "asks": _levels(asks)[::-1]}
                return self._frame(slug, "book", asset_id=token, **sides)
        return None

    def books_of(self, path, asked):
        if path != "/books" or len(asked) > 500:
            return 400, {"error": "bad request"}
        books = (self.book_of(each["token_id"]) for each in reversed(asked))
        return 200, list(filter(None, books))

    def _close_finished_sockets(self):
        with self._lock:
            unresolved = [
                slug for slug, record in list(self.records.items()) if not record["closed"]
            ]
            tokens = {token for slug in unresolved for token in self.tokens(slug)}
            finished = [each for each, own in self._subscribers.items() if not own & tokens]
        for socket in finished:
            socket.close(1000, "all subscribed assets resolved")

    def _frame(self, slug, kind, **fields):
        stamp = {"timestamp": str(int(time.time() * 1000)), "event_type": kind}
        return {"market": self.records[slug]["conditionId"], **fields, **stamp}

    def _announce(self, slug, kind, **fields):
        with self._lock:
            for socket, tokens in self._subscribers.items():
                if tokens & set(self.tokens(slug)) and not self.frozen:
                    self._send(socket, self._frame(slug, kind, **fields))

    def _send(self, socket, frame):
        if not self.mute:
            with suppress(ConnectionClosed):
                socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))

    def _talk(self, socket):
        self.connections += 1
        if self.refusing:
            return
        try:
            for text in socket:
                self.messages.append(text)
                with self._lock:
                    self._answer(socket, text)
        except ConnectionClosed:
            pass
        finally:
            with self._lock:
                self._subscribers.pop(socket, None)

    def _answer(self, socket, text):
        if text == "PING":
            return self._send(socket, "PONG")
        if text == ECHO:
            return self._send(socket, "INVALID OPERATION")
        message = json.loads(text)
        tokens = self._subscribers.setdefault(socket, set())
        if message.get("operation") == "unsubscribe":
            return tokens.difference_update(message["assets_ids"])
        new = [token for token in message["assets_ids"] if token not in tokens]
        tokens.update(new)
        if self.opening is not None:
            self._send(socket, self.opening)
        elif new and not self.frozen:
            books = filter(None, map(self.book_of, new))
            self._send(socket, json.dumps(list(books)) + "\n")
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(self.server.venue.catalogue)

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._reply(lambda path, _: self.server.venue.books_of(path, asked))

    def _reply(self, answer):
        address, venue = urlsplit(self.path), self.server.venue
        query, status = parse_qs(address.query), venue.failing.get(address.path)
        if self.headers["User-Agent"].lower().startswith("python"):
            status = 403
        status, reply = (status, {"error": status}) if status else answer(address.path, query)
        body = json.dumps(reply).encode()
        venue.requests.append((address.path, query))
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _flip(price):
    return f"{1 - float(price):g}"


def _levels(side):
    return [{"price": price, "size": side[price]} for price in sorted(side, key=float)]
