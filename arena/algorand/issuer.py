"""Awards as one-unit assets, frozen in their winners' accounts. Every step can be repeated."""

import json
import time
from dataclasses import dataclass

from algosdk import account, encoding, transaction
from algosdk.atomic_transaction_composer import AccountTransactionSigner

from arena.algorand.clients.indexer import Indexer
from arena.algorand.clients.service import Node
from arena.algorand.transactions import Json
from arena.models import AwardToken
from zorlek.lib.errors import PlatformError, Refused
from zorlek.lib.http import parsing_answer

UNIT = "ZORLEK"
NAME_BYTES, URL_BYTES, NOTE_BYTES = 32, 96, 1024
FIELD_BYTES = 650  # at most, of a signed creation apart from its note
POLLS, POLL_S = 30, 1.0


@dataclass(frozen=True)
class Medal:
    award: int
    name: str
    description: str
    art_url: str
    page_url: str
    properties: dict[str, str]

    @property
    def note(self) -> bytes:
        """ARC-69 metadata."""
        metadata = {
            "standard": "arc69",
            "description": self.description,
            "external_url": self.page_url,
            "mime_type": "image/svg+xml",
            "properties": self.properties,
        }
        return json.dumps(metadata, ensure_ascii=False, separators=(",", ":")).encode()


class Issuer:
    def __init__(self, key: str, network: str, node: Node, indexer: Indexer) -> None:
        self.address: str = account.address_from_private_key(key)
        self._signer = AccountTransactionSigner(key)
        self._network, self._node, self._indexer = network, node, indexer

    def create(self, medal: Medal) -> AwardToken:
        """Create the award's asset. A new creation is signed only once the last one has expired."""
        mine = AwardToken.objects.filter(award=medal.award, network=self._network)
        token, _ = mine.get_or_create(
            award=medal.award,
            network=self._network,
            defaults={"issuer": self.address, "creation": lambda: self._creation(medal)},
        )
        if token.issuer != self.address and not token.holder:
            raise Refused(f"It was begun by {token.issuer}, so it needs that account's key.")
        if token.asset_id is None:
            signed = encoding.msgpack_decode(token.creation)
            expired = self._indexer.latest_round() > signed.transaction.last_valid_round
            confirmed = self._confirmed(signed.get_txid(), polls=1)
            if not confirmed and expired:
                mine.filter(creation=token.creation).update(creation=self._creation(medal))
                token.refresh_from_db()
            with parsing_answer("indexer"):
                token.asset_id = (confirmed or self._send([token.creation]))["created-asset-index"]
            token.save(update_fields=["asset_id"])
        return token

    def deliver(self, token: AwardToken, medal: Medal, winner: str) -> bool:
        """False while the winner has yet to opt in, which only they can do."""
        if token.holder:
            return True
        with parsing_answer("indexer"):
            answer = self._indexer.find(
                f"/v2/accounts/{winner}/assets", {"asset-id": token.asset_id}
            )
            held = [holding["amount"] for holding in (answer or {}).get("assets") or ()]
        if not held:
            return False
        if not held[0]:
            self._send(self._delivery(token, medal, winner))
        token.holder = winner
        token.save(update_fields=["holder"])
        return True

    def _creation(self, medal: Medal) -> str:
        url = f"{medal.art_url}#i"
        if len(url.encode()) > URL_BYTES or len(medal.note) > NOTE_BYTES:
            raise Refused(f"An asset holds {URL_BYTES} bytes of URL and {NOTE_BYTES} of metadata.")
        creation = transaction.AssetCreateTxn(
            self.address,
            self._parameters(medal),
            total=1,
            decimals=0,
            default_frozen=False,  # with no clawback, a holding that starts frozen cannot receive
            manager=self.address,
            reserve=self.address,
            freeze=self.address,
            unit_name=UNIT,
            asset_name=medal.name.encode()[:NAME_BYTES].decode(errors="ignore"),
            url=url,
            note=medal.note,
        )
        return self._signed([creation])[0]

    def _delivery(self, token: AwardToken, medal: Medal, winner: str) -> list[str]:
        """An atomic group that sends the asset, freezes it, and gives up the power to unfreeze."""
        me, asset, parameters = self.address, token.asset_id, self._parameters(medal)
        roles = {"manager": me, "reserve": me, "freeze": "", "clawback": ""}
        group = [
            transaction.AssetTransferTxn(me, parameters, winner, 1, asset),
            transaction.AssetFreezeTxn(me, parameters, asset, winner, True),
            transaction.AssetUpdateTxn(me, parameters, asset, note=medal.note, **roles),
        ]
        return self._signed(transaction.assign_group_id(group))

    def _parameters(self, medal: Medal) -> transaction.SuggestedParams:
        return self._node.parameters(self._network, FIELD_BYTES + len(medal.note))

    def _signed(self, group: list[transaction.Transaction]) -> list[str]:
        signed = self._signer.sign_transactions(group, list(range(len(group))))
        return [encoding.msgpack_encode(member) for member in signed]

    def _send(self, signed: list[str]) -> Json:
        self._node.send(signed)
        confirmed = self._confirmed(encoding.msgpack_decode(signed[0]).get_txid(), POLLS)
        if confirmed is None:
            raise PlatformError("It was sent and is not confirmed yet. Run the command again.")
        return confirmed

    def _confirmed(self, txid: str, polls: int) -> Json | None:
        for poll in range(polls):
            time.sleep(POLL_S if poll else 0)
            if answer := self._indexer.find(f"/v2/transactions/{txid}"):
                with parsing_answer("indexer"):
                    return dict(answer["transaction"])
        return None
