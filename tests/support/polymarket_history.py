"""Polymarket's price history on loopback: Gamma, the Data API and the CLOB, quirks included.

with History() as venue:
    venue.add("rain", lambda ts: 0.4)  # the true price at each second
    venue.resolve("rain", at=venue.now - DAY, payout=1)
    env = os.environ | venue.environment  # points Zorlek at it
"""

import json
import math
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, parse_qsl, urlsplit

from arena.feeds.polymarket.addresses import Addresses, variable
from seasons.rules import DAY
from tests.support.polymarket_gamma import Gamma, iso, window

KEPT = {60: 7 * DAY, 300: 60 * DAY, 1_800: 90 * DAY, 10_800: math.inf, 43_200: math.inf}
LONGEST_WINDOW = 15 * DAY
PRICES, BATCH = "/v2/prices-history", "/batch-prices-history"


def waves(phase=0):
    """A price that wanders by half cents, with a sharp dip every other day."""

    def price(ts):
        dip = 0.12 * ((ts // 3_600 + 7 * phase) % 50 == 0)
        return round((0.5 + 0.2 * math.sin(ts / 400_000 + phase) - dip) * 200) / 200

    return price


class History(Gamma):
    def __init__(self, now=None):
        super().__init__()
        self.now = now or int(time.time())
        self.prices = {}  # YES token to its price at each second, or None where it has none
        self.settled = {}  # YES token to (second, payout)
        self.resolutions = {}  # condition id to its row
        self.on_chain = {}  # YES token to its place in that row's payouts
        self.not_on_clob = set()  # tokens for which the CLOB has no history
        self.requests = []  # (path, query)
        self.page_size = 10_000
        self.kept = dict(KEPT)
        self.clob_open = True
        self.interrupt = lambda path, query: None  # or (status, headers) to answer with instead

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.venue = self
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        http = f"http://127.0.0.1:{self._http.server_port}"
        self.addresses = Addresses(http, http, "ws://127.0.0.1:0", http)
        self.environment = {variable(name): url for name, url in self.addresses._asdict().items()}
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def add(self, slug, price=None, **fields):
        record = self.list_market(slug, **fields)
        self.prices[self._yes(slug)[1]] = price or waves(len(self.records))
        return record

    def resolve(self, slug, at, payout, shape="payouts", swapped=False):
        """`shape` is the form of its row in /v2/resolutions: payouts, price, disputed or none.

        If `swapped`, the chain has the outcomes in the other order from Gamma.
        """
        record, (index, token) = self.records[slug], self._yes(slug)
        prices = [1 - payout, payout] if index else [payout, 1 - payout]
        shares, self.on_chain[token] = (prices[::-1], 1 - index) if swapped else (prices, index)
        closed = f"{datetime.fromtimestamp(at - 90, UTC):%Y-%m-%d %H:%M:%S}+00"
        record |= {"closed": True, "closedTime": closed}
        scaled = str(round(shares[0] * 10**6) * 10**12)
        row = {
            "condition_id": record["conditionId"].ljust(66, "0"),
            "last_update_timestamp": str(at),
        }
        if shape == "payouts":
            millionths = [round(share * 10**6) for share in shares]
            row |= {"status": "resolved", "payouts": millionths, "resolved_at": iso(at)}
            row["last_update_timestamp"] = iso(at + 600)
        elif shape == "price":
            row |= {"status": "resolved", "price": scaled}
        elif shape == "disputed":
            row |= {"status": "disputed", "price": "69", "proposed_price": scaled}
        status = "resolutionStatus" if record.get("version") == "v2" else "umaResolutionStatus"
        record[status] = row.get("status", "resolved")
        record["outcomePrices"] = json.dumps([f"{price:g}" for price in prices])
        if shape != "none":
            self.resolutions[row["condition_id"]] = row
        self.settled[token] = at, payout

    def add_windows(self, series, first_ts, last_ts, length=900, **fields):
        """Up-or-down markets. Each is paid two minutes after its end, if that is by `now`."""
        if series not in self.series:
            self.add_series(series, "15m")
        for starts in range(first_ts, last_ts, length):
            slug, ends, payout = f"{series}-{starts}", starts + length, starts // length % 3 % 2
            if slug not in self.records:

                def price(ts, starts=starts, payout=payout):
                    return round(
                        0.5 + (payout - 0.5) * 0.8 * max(0, ts - starts) / (length + 120), 2
                    )

                self.add(slug, price, series=series, **window(starts, ends), **fields)
            if ends + 120 <= self.now and not self.records[slug]["closed"]:
                self.resolve(slug, ends + 120, payout)

    def asked(self, path):
        return [query for each, query in self.requests if each == path]

    def answer(self, path, query, lists):
        """A status and a body. `lists` is the query with every value of a repeated parameter."""
        match path:
            case "/v2/prices-history":
                return self._buckets(query)
            case "/v2/resolutions":
                ids = query["condition"].split(",")
                rows = [self.resolutions[each] for each in ids if each in self.resolutions]
                valid = len(ids) <= 20 and all(len(each) == 66 for each in ids)
                return (200, {"data": rows}) if valid else (400, {})
            case "/v2/tokens":
                ids = query["token_id"].split(",")
                rows = [{"token_id": each, "outcome_index": self.on_chain[each]} for each in ids]
                return (200, {"data": rows}) if len(ids) <= 50 else (400, {})
            case "/prices-history" if self.clob_open:
                return self._clob(query["market"], int(query["startTs"]), int(query["endTs"]))
            case "/batch-prices-history" if self.clob_open:
                return self._batch(query)
        return self.catalogue(path, lists)

    def _yes(self, slug):
        index = int(json.loads(self.records[slug]["outcomes"]) == ["No", "Yes"])
        return index, self.tokens(slug)[index]

    def _buckets(self, query):
        token, (start, end) = query["token_id"], (int(query[name]) for name in ("start", "end"))
        asked = int(query["bucket_seconds"])
        if not 0 < end - start <= LONGEST_WINDOW or "offset" in query:
            return 400, {"error": "invalid window", "code": "bad_request", "retryable": False}
        # Three-hour buckets that are gone come as twelve-hour ones, under the label asked for.
        width = 43_200 if asked == 10_800 and 10_800 not in self.kept else asked
        settled_at, payout = self.settled.get(token, (math.inf, None))
        price, latest = self.prices[token], min(self.now, settled_at)
        first = max(start, self.now - self.kept[width])
        # The worst case: a bucket holds the price of its very last second.
        points = [
            (ts, seen, asked)
            for ts in range(first + -first % width, min(end, latest), width)
            if (seen := price(min(ts + width - 1, latest))) is not None
        ]
        if points:
            tick = min(end - 1, points[-1][0] + 7)
            points.append((tick, price(latest) or 0.5, 0))
            if payout is not None:
                points.append((min(end - 1, points[-2][0] + width), payout, 0))
        offset = int(query.get("cursor", 0))
        stop = offset + self.page_size
        names, more = ("timestamp", "price", "resolution_seconds"), stop < len(points)
        return 200, {
            "data": [dict(zip(names, point, strict=True)) for point in points[offset:stop]],
            "pagination": {"has_more": more, "next_cursor": str(stop) if more else None},
        }

    def _batch(self, query):
        tokens, start, end = query["markets"], query["start_ts"], query["end_ts"]
        if len(tokens) > 20 or end - start > LONGEST_WINDOW:
            return 400, {"error": "invalid filters"}
        return 200, {"history": {t: self._clob(t, start, end)[1]["history"] for t in tokens}}

    def _clob(self, token, start, end):
        if token in self.not_on_clob:
            return 200, {"history": []}
        if end - start > LONGEST_WINDOW:
            return 400, {"error": "invalid filters: 'startTs' and 'endTs' interval is too long"}
        latest = min(self.now, self.settled.get(token, [math.inf])[0])
        stamps = [ts + ts % 13 for ts in range(start, min(end, latest), 60)] + [latest]
        points = [{"t": ts, "p": self.prices[token](ts)} for ts in stamps]
        return 200, {"history": [point for point in points if point["p"] is not None]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self._reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _reply(self, query):
        address, venue, headers = urlsplit(self.path), self.server.venue, {}
        venue.requests.append((address.path, query))
        if self.headers["User-Agent"].lower().startswith("python"):
            status, reply = 403, {}
        elif instead := venue.interrupt(address.path, query):
            (status, headers), reply = instead, {"error": "not now", "retryable": True}
        else:
            status, reply = venue.answer(address.path, query, parse_qs(address.query))
        body = json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
