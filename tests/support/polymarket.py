"""Polymarket on loopback: Gamma, the CLOB's books and the market channel, quirks included.

with Polymarket() as venue:
    venue.add("rain", bid=0.40, ask=0.42)
    env = os.environ | venue.environment  # points Zorlek at it
    venue.quote("rain", 0.45, 0.47)
    venue.resolve("rain", 1)
"""

import hashlib
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from arena.feeds.polymarket.addresses import Addresses, variable

ECHO = "ECHO"  # the venue does not know this message, and says so


def gamma_record(slug, number=1, **fields):
    digest = hashlib.sha256(slug.encode()).hexdigest()
    return {
        "id": str(number),
        "slug": slug,
        "conditionId": f"0x{digest}",
        "question": f"Will it be {slug}?",
        "outcomes": '["Yes", "No"]',
        "outcomePrices": '["0.5", "0.5"]',
        "clobTokenIds": json.dumps([str(int(digest, 16) + each) for each in (0, 1)]),
        "endDate": "2100-01-01T00:00:00Z",
        "volume1wk": 1000,
        "volumeNum": float(fields.get("volume1wk") or 1000),
        "active": True,
        "closed": False,
        "acceptingOrders": True,
        "enableOrderBook": True,
    } | fields


class Polymarket:
    def __init__(self):
        self.records = {}  # slug to Gamma record
        self.books = {}  # slug to (bids, asks) of YES, each price text to size text
        self.requests = []  # (path, query) of each HTTP request
        self.messages = []  # all that clients sent over the socket
        self.connections = 0
        self.frozen = False  # the socket answers PING and says nothing else
        self.mute = False  # the socket says nothing at all
        self.opening = None  # a frame to send in place of the opening books
        self.failing = {}  # path to the status that it answers with
        self.hides_v2 = False  # Protocol V2 markets are listed only on request
        self.ignored = set()  # parameters that Gamma does not know
        self.before_page = lambda: None  # where a test makes Gamma slow
        self._subscribers = {}
        self._lock = threading.RLock()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.venue = self
        self._sockets = serve(self._talk, "127.0.0.1", 0, ping_interval=None, close_timeout=1)
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        http = f"http://127.0.0.1:{self._http.server_port}"
        self.addresses = Addresses(
            http, http, f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}"
        )
        self.environment = {variable(name): url for name, url in self.addresses._asdict().items()}
        return self

    def __exit__(self, *_):
        self.drop()
        self._sockets.shutdown()
        self._http.shutdown()
        self._http.server_close()

    def add(self, slug, bid=None, ask=None, size=1000, **fields):
        """List a market. It has a book if it is given a side."""
        self.records[slug] = gamma_record(slug, len(self.records) + 1, **fields)
        if bid or ask:
            self.quote(slug, bid, ask, size)
        return self.records[slug]

    def tokens(self, slug):
        record = self.records[slug]
        v2 = record.get("version") == "v2"
        return record["positionIds"] if v2 else json.loads(record["clobTokenIds"])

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
                return self._event(slug, "book", asset_id=token, **sides)
        return None

    def keyset(self, query):
        self.before_page()
        query = {name: values for name, values in query.items() if name not in self.ignored}
        floor = float(query.get("volume_num_min", [0])[0])
        closed, v2 = query.get("closed") == ["true"], query.get("version") == ["v2"]
        records = [
            record
            for record in self.records.values()
            if record.get("volumeNum", 0) >= floor
            and bool(record.get("closed")) == closed
            and record["id"] in query.get("id", [record["id"]])
            and (not self.hides_v2 or (record.get("version") == "v2") == v2)
        ]
        start = int(query.get("after_cursor", [0])[0])
        stop = start + min(100, int(query.get("limit", [20])[0]))
        cursor = {"next_cursor": str(stop)} if stop < len(records) else {}
        return {"markets": records[start:stop], **cursor}

    def _event(self, slug, kind, **fields):
        stamp = {"timestamp": str(int(time.time() * 1000)), "event_type": kind}
        return {"market": self.records[slug]["conditionId"], **fields, **stamp}

    def _announce(self, slug, kind, **fields):
        with self._lock:
            for socket, tokens in self._subscribers.items():
                if tokens & set(self.tokens(slug)) and not self.frozen:
                    self._send(socket, self._event(slug, kind, **fields))

    def _send(self, socket, frame):
        if not self.mute:
            with suppress(ConnectionClosed):
                socket.send(frame if isinstance(frame, str | bytes) else json.dumps(frame))

    def _talk(self, socket):
        self.connections += 1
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
        tokens.update(message["assets_ids"])
        if self.opening is not None:
            self._send(socket, self.opening)
        elif not self.frozen:
            books = filter(None, map(self.book_of, message["assets_ids"]))
            self._send(socket, json.dumps(list(books)) + "\n")
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply("/markets/keyset", self.server.venue.keyset)

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        books = (self.server.venue.book_of(each["token_id"]) for each in reversed(asked))
        self._reply("/books", lambda _: list(filter(None, books)))

    def _reply(self, route, answer):
        address, venue = urlsplit(self.path), self.server.venue
        query = parse_qs(address.query)
        status = venue.failing.get(address.path, 200 if address.path == route else 404)
        if self.headers["User-Agent"].lower().startswith("python"):
            status = 403
        if "offset" in query:
            status = 422
        body = json.dumps(answer(query) if status == 200 else {"error": status}).encode()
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
