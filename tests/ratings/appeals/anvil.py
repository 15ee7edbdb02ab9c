"""A real chain on loopback, with a Safe that holds a token. `scripts/setup --dev` fetches both."""

import json
import re
import subprocess
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import httpx
import pytest
from eth_utils.crypto import keccak

from tests.support.waiting import wait_for

PACKAGES = Path(__file__).parents[3] / "node_modules"
CONTRACTS = PACKAGES / "@safe-global/safe-contracts/build/artifacts/contracts"
DELEGATE_CALL = 1


@contextmanager
def safe_on_anvil(folder):
    program = next(PACKAGES.glob("@foundry-rs/anvil-*/bin/anvil"), None)
    if program is None:
        pytest.skip("anvil is not installed: run scripts/setup --dev")
    log = folder / "anvil.log"
    # With one slot an epoch, a block is final two blocks later.
    options = ["--port", "0", "--chain-id", "137", "--slots-in-an-epoch", "1"]
    with log.open("w") as output, subprocess.Popen([program, *options], stdout=output) as anvil:
        try:
            heard = wait_for(lambda: re.search(r"Listening on (\S+)\n", log.read_text()), "anvil")
            with httpx.Client(trust_env=False, timeout=60) as client:
                yield Safe(client, f"http://{heard[1]}")
        finally:
            anvil.kill()


class Safe:
    """It has one owner, and a million of a token with USDC's six decimals."""

    def __init__(self, client, url):
        self.client, self.url = client, url
        self.owner = self.ask("eth_accounts")[0]
        self.token = self.deploy("test/ERC20Token")
        self.multisend = self.deploy("libraries/MultiSendCallOnly")
        self.address = self.deploy("proxies/SafeProxy", self.deploy("Safe"))
        setup = "setup(address[],uint256,address,bytes,address,address,uint256,address)"
        self.send(self.address, call(setup, [self.owner], 1, 0, b"", 0, 0, 0, 0))
        self.send(self.token, call("transfer(address,uint256)", self.address, 10**12))

    def pay(self, rows):
        """Execute a sheet's rows as one MultiSend, and return the transaction's hash."""
        batch = b""
        for row in rows:
            amount = int(Decimal(row["amount"]) * 10**6)
            data = call("transfer(address,uint256)", row["receiver"], amount)
            batch += b"\0" + word(row["token_address"])[12:] + word(0) + word(len(data)) + data
        approval = word(self.owner) + word(0) + b"\1"  # Safe's signature for "the sender approves"
        execute = call(
            "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)",
            *(self.multisend, 0, call("multiSend(bytes)", batch), DELEGATE_CALL),
            *(0, 0, 0, 0, 0, approval),
        )
        return self.send(self.address, execute)["transactionHash"]

    def finalise(self):
        self.ask("anvil_mine", 2)

    def balance_of(self, address):
        data = "0x" + call("balanceOf(address)", address).hex()
        return int(self.ask("eth_call", {"to": self.token, "data": data}, "latest"), 16)

    def deploy(self, name, *arguments):
        artifact = json.loads((CONTRACTS / f"{name}.sol" / f"{Path(name).name}.json").read_text())
        code = bytes.fromhex(artifact["bytecode"][2:]) + encode(arguments)
        return self.send(None, code)["contractAddress"]

    def send(self, to, data):
        sent = {"from": self.owner, "to": to, "data": "0x" + data.hex(), "gas": hex(9_000_000)}
        tx_hash = self.ask("eth_sendTransaction", sent)
        return wait_for(lambda: self.ask("eth_getTransactionReceipt", tx_hash), "a receipt")

    def ask(self, method, *params):
        asked = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.client.post(self.url, json=asked).json()["result"]


def call(signature, *arguments):
    return keccak(text=signature)[:4] + encode(arguments)


def encode(arguments):
    """The contract ABI's encoding of numbers, addresses, bytes and lists."""
    head = tail = b""
    for each in arguments:
        if isinstance(each, bytes | list):
            head += word(32 * len(arguments) + len(tail))
            body = encode(each) if isinstance(each, list) else each + bytes(-len(each) % 32)
            tail += word(len(each)) + body
        else:
            head += word(each)
    return head + tail


def word(value):
    return (int(value, 16) if isinstance(value, str) else value).to_bytes(32)
