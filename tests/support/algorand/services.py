"""The indexer, a node and Vestige for a made-up chain, on one loopback port."""

import base64
import json
import threading
from bisect import bisect_left, bisect_right
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.algorand.chain import b64, state_pairs
from tests.support.algorand.node import Node

MISSING = 404, {"message": "not found"}
COUNTS = (
    "apps-opted-in",
    "assets-opted-in",
    "box-bytes",
    "boxes",
    "created-apps",
    "created-assets",
)
CUT = "cut"  # as a status: the connection drops halfway through a good answer


class Services:
    def __init__(self, chain):
        self.chain, self.node = chain, Node(chain)
        self.quotes = {}  # asset to Vestige's price and lockup
        self.confidence = 1.0
        self.page_size, self.most_resources = 1000, 1000
        self.log = []  # each request's path and query, and its answer
        self.interfere = lambda path, query, answer: None  # may return another answer
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.services = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.node_url = f"{self.url}/node"  # where its paths do not clash with the indexer's

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def get(self, path, query):
        chain = self.chain
        match path.strip("/").split("/"):
            case ["node", *rest]:
                return self.node.get(rest)
            case ["health"]:
                health = {"db-available": True, "is-migrating": False, "version": "3.9.0"}
                return 200, {**health, "round": chain.round, "message": str(chain.round)}
            case ["assets", "price"]:
                return 200, [self._quote(int(asset)) for asset in query["asset_ids"].split(",")]
            case ["v2", "blocks", number]:
                hashes = ("genesis-hash", "previous-block-hash", "seed", "transactions-root")
                header = dict.fromkeys((*hashes, "transactions-root-sha256"), b64(bytes(32)))
                header |= {"genesis-id": f"{chain.network}-v1.0", "round": int(number)}
                return 200, header | {"timestamp": chain.times[int(number)]}
            case ["v2", "transactions", "params"]:
                return 200, self.node.parameters()
            case ["v2", "transactions", txid]:
                found = [raw for raw, _ in chain.transactions if raw["id"] == txid]
                return self._ok(transaction=found[0]) if found else MISSING
            case ["v2", "transactions"]:
                return self._page("transactions", [raw for raw, _ in self._between(query)], query)
            case ["v2", "accounts", address, "transactions"]:
                own = [raw for raw, named in self._between(query) if address in named]
                return self._page("transactions", own[::-1], query)
            case ["v2", "accounts", address, "assets"]:
                wanted = query.get("asset-id")
                held = [h for h in self._held(address) if wanted in (None, str(h["asset-id"]))]
                return self._page("assets", held, query)
            case ["v2", "accounts", address, "apps-local-state"]:
                schema = {"num-uint": 12, "num-byte-slice": 2}
                states = [
                    {"id": app, "schema": schema, "key-value": state_pairs(state)}
                    for app, state in chain.local_states.get(address, {}).items()
                ]
                return self._ok(**{"apps-local-states": states})
            case ["v2", "accounts", address] if address in chain.balances:
                return self._account(address, query)
            case ["v2", "assets", asset] if int(asset) in chain.assets:
                return self._ok(asset={"index": int(asset), "params": chain.assets[int(asset)]})
            case ["v2", "applications", app] if int(app) in chain.apps:
                creator, state = chain.apps[int(app)]
                params = {"approval-program": "", "clear-state-program": "", "creator": creator}
                params["global-state"] = state_pairs(state)
                return self._ok(application={"id": int(app), "params": params})
            case ["v2", "applications", app, "boxes"] if int(app) in chain.boxes:
                names = [{"name": b64(name)} for name in chain.boxes[int(app)]]
                return 200, self._page("boxes", names, query)[1] | {"application-id": int(app)}
            case ["v2", "applications", app, "box"]:
                name = query["name"].removeprefix("b64:")
                value = chain.boxes[int(app)][base64.b64decode(name)]
                return 200, {"name": name, "round": chain.round, "value": b64(value)}
        return MISSING

    def _ok(self, **fields):
        return 200, {"current-round": self.chain.round, **fields}

    def _between(self, query):
        rows, by_round = self.chain.transactions, lambda row: row[0]["confirmed-round"]
        first = bisect_left(rows, int(query.get("min-round", 0)), key=by_round)
        return rows[first : bisect_right(rows, int(query["max-round"]), key=by_round)]

    def _page(self, name, rows, query):
        """Every page but the empty last one has a token, and it may be shorter than was asked."""
        start = int(query.get("next", 0))
        page = rows[start : start + min(int(query.get("limit", 1000)), self.page_size)]
        return self._ok(**{name: page}, **({"next-token": str(start + len(page))} if page else {}))

    def _held(self, address):
        held = self.chain.balances.get(address, {}).items()
        return [{"asset-id": a, "amount": n, "is-frozen": False} for a, n in held if a]

    def _account(self, address, query):
        if "round" in query:
            return 500, {"message": "failed while rewinding account: appl is not supported"}
        algo, held = self.chain.balances[address][0], self._held(address)
        account = {"address": address, "amount": algo, "amount-without-pending-rewards": algo}
        account |= {"round": self.chain.round, "status": "Offline", "min-balance": 100_000}
        account |= {"pending-rewards": 0, "rewards": 0} | {f"total-{name}": 0 for name in COUNTS}
        if address in self.chain.signers:
            account["auth-addr"] = self.chain.signers[address]
        if query.get("exclude") == "all":
            return self._ok(account=account)
        if len(held) > self.most_resources:
            return 400, {"message": "Result limit exceeded"}
        return self._ok(account=account | {"assets": held})

    def _quote(self, asset):
        price, lockup = self.quotes.get(asset, (0.0, 0.0))
        ids = {"network_id": 0, "asset_id": asset, "denominating_asset_id": 0}
        return {
            **ids,
            "price": price,
            "confidence": self.confidence if price > 0 else 0.0,
            "total_lockup": lockup,
        }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self._answer(url.path, query, self.server.services.get(url.path, query))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(self.path, {}, self.server.services.node.submit(body))

    def _answer(self, path, query, answer):
        services = self.server.services
        answer = services.interfere(path, query, answer) or answer
        services.log.append((path, query, answer))
        status, body = answer[0], json.dumps(answer[1]).encode()
        self.send_response(200 if status == CUT else status)
        for name, value in {"Content-Length": len(body), **dict(answer[2:])}.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = status == CUT
        self.wfile.write(body[: len(body) // 2] if status == CUT else body)

    def log_message(self, *arguments):
        pass
