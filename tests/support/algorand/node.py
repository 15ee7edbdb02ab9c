"""The part of a node that minting and chain bots use. It checks real signatures and group ids."""

import base64
import copy
import io
import threading

import msgpack
from algosdk import encoding
from algosdk import transaction as sdk
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from tests.support.algorand.chain import b64, send, state_pairs, transaction

ROLES = ("manager", "reserve", "freeze", "clawback")


class Node:
    def __init__(self, chain):
        self.chain, self.frozen, self.notes = chain, set(), {}
        self.fee_per_byte = 0  # above 0 under congestion
        self._lock = threading.Lock()

    def parameters(self):
        genesis = {"genesis-id": f"{self.chain.network}-v1.0", "genesis-hash": b64(bytes(32))}
        fees = {"min-fee": 1000, "fee": self.fee_per_byte}
        return {"last-round": self.chain.round, **fees, **genesis}

    def get(self, path):
        chain = self.chain
        match path:
            case ["v2", "transactions", "params"]:
                return 200, self.parameters()
            case ["v2", "status", "wait-for-block-after", _]:
                return 200, {"last-round": chain.round}
            case ["v2", "accounts", address]:
                held = dict(chain.balances.get(address, {}))
                account = {"amount": held.pop(0, 0), "min-balance": 100_000 * (1 + len(held))}
                assets = [{"asset-id": asset, "amount": n} for asset, n in held.items()]
                return 200, account | {"assets": assets}
            case ["v2", "accounts", address, "applications", app]:
                if state := chain.local_states.get(address, {}).get(int(app)):
                    return 200, {"app-local-state": {"key-value": state_pairs(state)}}
        return 404, {"message": "not found"}

    def submit(self, body):
        signed = [
            sdk.SignedTransaction.undictify(each) for each in msgpack.Unpacker(io.BytesIO(body))
        ]
        members = [each.transaction for each in signed]
        with self._lock:
            if fault := next(self._faults(signed, members), None):
                return 400, {"message": fault}
            group = {"group": b64(members[0].group)} if members[0].group else {}
            self.chain.confirm(
                *(self._run(txn) | group | {"id": txn.get_txid()} for txn in members)
            )
        return 200, {"txId": members[0].get_txid()}

    def _faults(self, signed, members):
        chain, loose = self.chain, copy.deepcopy(members)
        for member in loose:
            member.group = None
        groups = {member.group for member in members}
        if groups != {sdk.calculate_group_id(loose)} and (len(members), groups) != (1, {None}):
            yield "incomplete group"
        balances = {}

        def move(address, asset, amount):
            held = balances.setdefault(address, dict(chain.balances.get(address, {})))
            held[asset] = held.get(asset, 0) + amount
            return held

        for each, txn in zip(signed, members, strict=True):
            message = b"TX" + base64.b64decode(encoding.msgpack_encode(txn))
            key = VerifyKey(encoding.decode_address(chain.signers.get(txn.sender, txn.sender)))
            try:
                key.verify(message, base64.b64decode(each.signature))
            except BadSignatureError:
                yield "signature validation failed"
            if any(raw["id"] == txn.get_txid() for raw, _ in chain.transactions):
                yield f"transaction already in ledger: {txn.get_txid()}"
            if not txn.first_valid_round - 1 <= chain.round < txn.last_valid_round:
                yield "txn dead"
            if txn.genesis_hash != self.parameters()["genesis-hash"]:
                yield "wrong genesis hash"
            if txn.fee < self.fee_per_byte * len(base64.b64decode(encoding.msgpack_encode(each))):
                yield "fee below threshold"
            held = move(txn.sender, 0, -txn.fee)
            if txn.type in ("pay", "axfer"):
                asset, amount = (0, txn.amt) if txn.type == "pay" else (txn.index, txn.amount)
                if asset and txn.receiver != txn.sender and asset not in move(txn.receiver, 0, 0):
                    yield "receiver error: must optin"
                move(txn.sender, asset, -amount)
                move(txn.receiver, asset, amount)
            if min(held.values()) < 0:
                yield "overspend"

    def _run(self, txn):
        if txn.type == "pay":
            return send(txn.sender, txn.receiver, txn.amt, fee=txn.fee)
        if txn.type == "axfer":
            return send(txn.sender, txn.receiver, txn.amount, txn.index, txn.fee)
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
