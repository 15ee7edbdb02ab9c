"""The part of a node that minting uses. It checks real signatures and an asset's roles."""

import base64
import copy
import io

import msgpack
from algosdk import encoding
from algosdk import transaction as sdk
from nacl.signing import VerifyKey

from tests.support.algorand.chain import b64, send, transaction

ROLES = ("manager", "reserve", "freeze", "clawback")


class Node:
    def __init__(self, chain):
        self.chain, self.frozen, self.notes = chain, set(), {}

    def parameters(self):
        genesis = {"genesis-id": f"{self.chain.network}-v1.0", "genesis-hash": b64(bytes(32))}
        return {"min-fee": 1000, "fee": 0, "last-round": self.chain.round, **genesis}

    def submit(self, body):
        signed = [
            sdk.SignedTransaction.undictify(each) for each in msgpack.Unpacker(io.BytesIO(body))
        ]
        members = [each.transaction for each in signed]
        for each in signed:
            message = b"TX" + base64.b64decode(encoding.msgpack_encode(each.transaction))
            key = VerifyKey(encoding.decode_address(each.transaction.sender))
            key.verify(message, base64.b64decode(each.signature))
        if len(members) > 1:
            loose = copy.deepcopy(members)
            for member in loose:
                member.group = None
            assert {member.group for member in members} == {sdk.calculate_group_id(loose)}
        first = members[0]
        if any(raw["id"] == first.get_txid() for raw, _ in self.chain.transactions):
            return 400, {"message": f"transaction already in ledger: {first.get_txid()}"}
        if first.last_valid_round <= self.chain.round:
            return 400, {"message": "txn dead"}
        if self.chain.balances[first.sender][0] < first.fee:
            return 400, {"message": "overspend"}
        self.chain.confirm(*({**self._run(each), "id": each.get_txid()} for each in members))
        return 200, {"txId": first.get_txid()}

    def _run(self, txn):
        if txn.type == "axfer":
            assert txn.index in self.chain.balances[txn.receiver], "not opted in"
            return send(txn.sender, txn.receiver, txn.amount, txn.index)
        if txn.type == "afrz":
            assert self.chain.assets[txn.index]["freeze"] == txn.sender
            assert txn.new_freeze_state
            self.frozen.add((txn.target, txn.index))
            freeze = {"address": txn.target, "asset-id": txn.index, "new-freeze-status": True}
            return transaction("afrz", txn.sender, asset_freeze_transaction=freeze)
        params = {role: getattr(txn, role) or "" for role in ROLES}
        asset = txn.index or self.chain.new_id()
        self.notes[asset] = txn.note
        config = {"asset-id": txn.index or 0, "params": params}
        if txn.index:
            assert self.chain.assets[asset]["manager"] == txn.sender
            self.chain.assets[asset] |= params
            return transaction("acfg", txn.sender, asset_config_transaction=config)
        params |= {"creator": txn.sender, "total": txn.total, "decimals": txn.decimals}
        params |= {"name": txn.asset_name, "url": txn.url, "default-frozen": txn.default_frozen}
        created = {"asset_config_transaction": config, "created_asset_index": asset}
        return transaction("acfg", txn.sender, **created)
