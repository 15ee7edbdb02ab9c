"""A Polygon node on loopback that answers the few JSON-RPC calls a receipt check makes."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

USDC = "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359"
TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
SAFE = "0x" + "5a" * 20


class Polygon:
    def __init__(self, ts):
        self.chain_id, self.finalized, self.ts, self.down = 137, 100, ts, False
        self.receipts = {}

    def send(self, *transfers, token=USDC, status=1, block=100):
        tx_hash = f"0x{len(self.receipts) + 0xABC:064x}"
        logs = [
            {
                "address": token,
                "topics": [TRANSFER, _word(SAFE), _word(receiver)],
                "data": f"0x{amount:064x}",
                "logIndex": hex(index),
            }
            for index, (receiver, amount) in enumerate(transfers)
        ]
        self.receipts[tx_hash] = {"status": hex(status), "blockNumber": hex(block), "logs": logs}
        return tx_hash

    def answer(self, method, params):
        if method == "eth_chainId":
            return hex(self.chain_id)
        if method == "eth_getTransactionReceipt":
            return self.receipts.get(params[0])
        assert method == "eth_getBlockByNumber"
        number = hex(self.finalized) if params[0] == "finalized" else params[0]
        return {"number": number, "timestamp": hex(self.ts)}


@contextmanager
def serving(node):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            result = {"result": node.answer(call["method"], call["params"])}
            said = {"error": {"code": -32000, "message": "busy"}} if node.down else result
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": call["id"], **said}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/secret-key"
        server.shutdown()


def _word(address):
    return f"0x{int(address, 16):064x}"
