"""An Algorand node, which only minting needs."""

import base64
from collections.abc import Iterable

from algosdk.transaction import SuggestedParams

from arena.algorand.service import Declined, Service
from zorlek.errors import PlatformError

VALID_ROUNDS = 100


class Node(Service):
    name = "The node"

    def parameters(self, network: str) -> SuggestedParams:
        answer = self.get("/v2/transactions/params")
        if not answer["genesis-id"].startswith(network):
            raise PlatformError(f"The {network} node follows {answer['genesis-id']!r}.")
        first = answer["last-round"]
        return SuggestedParams(
            answer["min-fee"],
            first,
            first + VALID_ROUNDS,
            answer["genesis-hash"],
            answer["genesis-id"],
            flat_fee=True,
        )

    def send(self, signed: Iterable[str]) -> None:
        """Send one group, as base64. The chain takes the same bytes only once."""
        body = b"".join(map(base64.b64decode, signed))
        headers = {"Content-Type": "application/x-binary"}
        try:
            self.request("POST", "/v2/transactions", content=body, headers=headers)
        except Declined as error:
            if "already in ledger" not in str(error):
                raise
