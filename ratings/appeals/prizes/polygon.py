"""Polygon addresses, and the USDC transfers that a transaction's receipt proves."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import httpx
from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.http import http_client

TRANSFER_TOPIC = "0x" + keccak(text="Transfer(address,address,uint256)").hex()


def checksummed(digits: str) -> str:
    """The last 40 hexadecimal digits as an address, in the mixed case of EIP-55."""
    return to_checksum_address(digits[-40:].lower())


def parse_address(text: str) -> str:
    """Only a checksummed address will do, because a payment to a mistyped one is gone for good."""
    # Safe copies an address with its network in front.
    match = re.fullmatch(r"(?:(?i:matic|pol):)?0[xX]([0-9a-fA-F]{40})", text.strip())
    if not match:
        raise Refused("A Polygon address is 0x followed by 40 hexadecimal digits.")
    address = "0x" + match[1]
    if int(address, 16) < 2**16:
        raise Refused("Nobody holds that address: a prize sent there would be lost.")
    if address == checksummed(address):
        return address
    if match[1] in (match[1].lower(), match[1].upper()):
        raise Refused(
            "That address has no checksum, so a typo in it would go unnoticed. "
            "Copy it from your wallet, with its mix of capital and small letters."
        )
    raise Refused("That address fails its checksum: a character is wrong. Copy it again.")


def parse_hash(text: str) -> str:
    """A transaction's hash, alone or at the end of an explorer's link."""
    match = re.fullmatch(r"(?:https://\S+/tx/)?(?:0x)?([0-9a-f]{64})/?", text.strip().lower())
    if not match:
        raise Refused("A transaction hash is 0x followed by 64 hexadecimal digits.")
    return "0x" + match[1]


class Transfer(NamedTuple):
    log_index: int
    receiver: str
    amount: int
    ts: int


@dataclass(frozen=True)
class Node:
    url: str
    chain_id: int
    token: str

    def transfers(self, tx_hash: str) -> list[Transfer]:
        """The token's transfers in a transaction that succeeded on this chain and is final."""
        try:
            with http_client(timeout=15) as client:
                return self._transfers(client, tx_hash)
        # The error's own text may quote the node's address, which often holds a key.
        except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
            raise PlatformError(
                f"The Polygon node gave no usable answer ({type(error).__name__}). Try again."
            ) from error

    def _transfers(self, client: httpx.Client, tx_hash: str) -> list[Transfer]:
        def ask(method: str, *params: object) -> Any:
            call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return client.post(self.url, json=call).raise_for_status().json()["result"]

        chain_id = int(ask("eth_chainId"), 16)
        if chain_id != self.chain_id:
            raise PlatformError(f"The node is on chain {chain_id}, not {self.chain_id}.")
        receipt = ask("eth_getTransactionReceipt", tx_hash)
        if receipt is None:
            raise Refused(
                "Polygon has no receipt for that hash. It may still be pending, or be Safe's own "
                "safeTxHash and not the hash of the transaction that executed it."
            )
        if int(receipt["status"], 16) != 1:
            raise Refused("That transaction failed, so it paid nobody.")
        final = ask("eth_getBlockByNumber", "finalized", False)
        if int(receipt["blockNumber"], 16) > int(final["number"], 16):
            raise Refused("That transaction's block is not final yet. Try again in a minute.")
        ts = int(ask("eth_getBlockByNumber", receipt["blockNumber"], False)["timestamp"], 16)
        return [
            Transfer(
                int(log["logIndex"], 16), checksummed(log["topics"][2]), int(log["data"], 16), ts
            )
            for log in receipt["logs"]
            if log["address"].lower() == self.token.lower()
            and log["topics"][:1] == [TRANSFER_TOPIC]
        ]
