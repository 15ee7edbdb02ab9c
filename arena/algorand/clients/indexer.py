"""The Algorand indexer, version 2."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from arena.algorand.clients.service import Declined, NotFound, Service
from arena.algorand.transactions import ALGO, Amounts, Json, Transaction, parse, total, uint64
from zorlek.lib.errors import PlatformError
from zorlek.lib.http import parsing_answer

PAGE = 1000


class Block(NamedTuple):
    round: int
    ts: int


@dataclass(frozen=True)
class Account:
    round: int
    holdings: Amounts
    signer: str


class Indexer(Service):
    name = "The indexer"

    def latest_round(self) -> int:
        with parsing_answer("indexer"):
            return uint64(self.get("/health")["round"])

    def block(self, round_: int, network: str) -> Block:
        with parsing_answer("indexer"):
            header = self.get(f"/v2/blocks/{round_}", {"header-only": "true"})
            if not header["genesis-id"].startswith(network):
                raise PlatformError(f"The {network} indexer follows {header['genesis-id']!r}.")
            return Block(round_, uint64(header["timestamp"]))

    def find(self, path: str, query: Json | None = None) -> Json | None:
        try:
            answer: Json = self.get(path, query)
        except NotFound:
            return None
        return answer

    def transactions(
        self, address: str | None, first: int | None, last: int, limit: int = PAGE
    ) -> Iterator[Transaction]:
        """An account's, newest first, or everyone's, oldest first. One may come twice."""
        path = f"/v2/accounts/{address}/transactions" if address else "/v2/transactions"
        query = {"max-round": last, "limit": limit} | ({"min-round": first} if first else {})
        with parsing_answer("indexer"):
            for page in self.pages(path, query):
                # One address may lead to several indexers, and one that lags leaves rows out.
                if page["current-round"] < last:
                    raise PlatformError(f"The indexer has fallen back behind round {last}.")
                yield from map(parse, page["transactions"])

    def pages(self, path: str, query: Json) -> Iterator[Json]:
        """Yield every page. Only a missing token ends the list; a short page does not."""
        seen: set[str] = set()
        while True:
            page = self.get(path, query)
            yield page
            if not (token := page.get("next-token")):
                return
            if token in seen:
                raise PlatformError(f"The indexer repeats a page of {path} for ever.")
            seen.add(token)
            query = {**query, "next": token}

    def account(self, address: str) -> Account:
        """The account's current state. The indexer's state at a past round is unreliable."""
        path = f"/v2/accounts/{address}"
        with parsing_answer("indexer"):
            try:
                answer = self.find(
                    path, {"exclude": "created-assets,apps-local-state,created-apps"}
                )
            except Declined:
                return self._large_account(address)
            if answer is None:
                # Unfunded. Read the round first, so that funds that land meanwhile come after it.
                before = self.latest_round()
                if (answer := self.find(path)) is None:
                    return Account(before, {}, address)
            return _account(answer, answer["account"].get("assets") or [])

    def _large_account(self, address: str) -> Account:
        path = f"/v2/accounts/{address}"
        answer = self.get(path, {"exclude": "all"})
        pages = list(self.pages(f"{path}/assets", {"limit": PAGE}))
        rounds = [page["current-round"] for page in (answer, *pages)]
        first, last = min(rounds) + 1, max(rounds)
        if first <= last and any(self.transactions(address, first, last, limit=1)):
            raise PlatformError(f"{address} changed while its assets were being read.")
        return _account(answer, [holding for page in pages for holding in page["assets"]])

    def local_state(self, address: str, app: int) -> tuple[int, dict[bytes, int | bytes]]:
        """The round, and what `app` has stored in the account."""
        with parsing_answer("indexer"):
            answer = self.find(f"/v2/accounts/{address}/apps-local-state", {"application-id": app})
            if answer is None:
                return 0, {}
            states = [state for state in answer["apps-local-states"] or () if state["id"] == app]
            return answer["current-round"], _state(states[0].get("key-value") if states else None)

    def application(self, app: int) -> tuple[int, str, dict[bytes, int | bytes]]:
        """The round, its creator and its global state. A deleted one has neither."""
        with parsing_answer("indexer"):
            if (answer := self.find(f"/v2/applications/{app}")) is None:
                return 0, "", {}
            params = answer["application"]["params"]
            state = _state(params.get("global-state"))
            return answer["current-round"], params.get("creator", ""), state

    def box_names(self, app: int) -> list[bytes]:
        with parsing_answer("indexer"), suppress(NotFound):
            pages = self.pages(f"/v2/applications/{app}/boxes", {"limit": PAGE})
            return [base64.b64decode(box["name"]) for page in pages for box in page["boxes"]]
        return []

    def box(self, app: int, name: bytes) -> bytes:
        with parsing_answer("indexer"):
            query = {"name": f"b64:{base64.b64encode(name).decode()}"}
            return base64.b64decode(self.get(f"/v2/applications/{app}/box", query)["value"])


def _account(answer: Json, assets: list[Json]) -> Account:
    account = answer["account"]
    # Pending rewards reach the ledger with the transaction that pays them out.
    holdings = {ALGO: uint64(account["amount-without-pending-rewards"])}
    holdings |= {uint64(holding["asset-id"]): uint64(holding["amount"]) for holding in assets}
    signer = account.get("auth-addr") or account["address"]
    return Account(uint64(answer["current-round"]), total(holdings), signer)


def _state(pairs: list[Json] | None) -> dict[bytes, int | bytes]:
    return {
        base64.b64decode(pair["key"]): (
            base64.b64decode(value["bytes"]) if value["type"] == 1 else uint64(value["uint"])
        )
        for pair in pairs or ()
        for value in [pair["value"]]
    }
