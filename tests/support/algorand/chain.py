"""A made-up Algorand network. It keeps its own balances, so a ledger can be checked against it."""

import base64
import hashlib
from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from algosdk import account
from algosdk.atomic_transaction_composer import AccountTransactionSigner
from nacl.signing import SigningKey

ONE = 1_000_000
FEE = 1_000


class Key(NamedTuple):
    secret: str
    address: str

    def sign(self, txn):
        return AccountTransactionSigner(self.secret).sign_transactions([txn], [0])[0]


def b64(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def key_of(name):
    signing = SigningKey(hashlib.sha256(name.encode()).digest())
    secret = b64(bytes(signing) + bytes(signing.verify_key))
    return Key(secret, account.address_from_private_key(secret))


FAUCET = key_of("faucet").address


def transaction(kind, sender, fee=FEE, **fields):
    named = {name.replace("_", "-"): value for name, value in fields.items()}
    return {
        "tx-type": kind,
        "sender": sender,
        "fee": fee,
        "first-valid": 1,
        "last-valid": 2,
    } | named


def send(sender, receiver, amount, asset=0, fee=FEE, *, close_to=None, clawback=None):
    transfer = {"receiver": receiver, "amount": amount, "close-amount": 0}
    if not asset:
        transfer |= {"close-remainder-to": close_to} if close_to else {}
        return transaction("pay", sender, fee, payment_transaction=transfer)
    transfer |= {"asset-id": asset} | ({"close-to": close_to} if close_to else {})
    transfer |= {"sender": sender} if clawback else {}
    return transaction("axfer", clawback or sender, fee, asset_transfer_transaction=transfer)


def call(sender, app, method, *inner, accounts=(), fee=FEE, **fields):
    application = {
        "application-id": app,
        "application-args": [b64(method)],
        "accounts": list(accounts),
        "on-completion": "noop",
    }
    return transaction(
        "appl", sender, fee, application_transaction=application, inner_txns=list(inner), **fields
    )


def delta(values):
    return [{"key": b64(key), "value": {"action": 2, "uint": n}} for key, n in values.items()]


def state_pairs(state):
    def value(stored):
        if isinstance(stored, bytes):
            return {"type": 1, "bytes": b64(stored), "uint": 0}
        return {"type": 2, "bytes": "", "uint": stored}

    return [{"key": b64(key), "value": value(stored)} for key, stored in state.items()]


class Chain:
    def __init__(self, ts=1_767_225_600, network="testnet"):
        self.network, self.round, self.times = network, 1000, {1000: ts}
        self.transactions = []  # each with the accounts that it names
        self.balances = defaultdict(lambda: defaultdict(int))
        self.signers, self.assets, self.apps = {}, {}, {}
        self.local_states, self.boxes = defaultdict(dict), defaultdict(dict)
        self.last_id = 800_000_000

    @property
    def ts(self):
        return self.times[self.round]

    @property
    def now(self):
        return datetime.fromtimestamp(self.ts, UTC)

    def new_id(self):
        self.last_id += 1
        return self.last_id

    def wait(self, seconds, rounds=1):
        """Empty rounds, spread evenly over the time."""
        first, start = self.round, self.ts
        self.times |= {first + n: start + seconds * n // rounds for n in range(1, rounds + 1)}
        self.round += rounds

    def confirm(self, *group, after=3):
        """One atomic group in a new round or, with `after=None`, in the current one."""
        if after is not None:
            self.wait(after)
        group_id = b64(self._digest("group"))
        for raw in group:
            raw.setdefault("id", base64.b32encode(self._digest("id")).decode().rstrip("="))
            raw |= {"group": raw.get("group", group_id)} if len(group) > 1 else {}
            raw |= {"confirmed-round": self.round, "round-time": self.ts}
            raw |= {"intra-round-offset": len(self.transactions)}
            raw |= {"genesis-id": f"{self.network}-v1.0"}
            self.transactions.append((raw, set(self._apply(raw))))
        return list(group)

    def fund(self, address, amount, asset=0):
        self.balances[FAUCET][0] += FEE + (0 if asset else amount)
        return self.confirm(send(FAUCET, address, amount, asset))

    def create(self, creator, unit, total=10**18, decimals=6, *, after=3, **params):
        asset = self.new_id()
        params |= {"creator": creator, "unit-name": unit, "total": total, "decimals": decimals}
        self.balances[creator][0] += FEE if creator == FAUCET else 0
        config = {"asset-id": 0, "params": params}
        created = {"asset_config_transaction": config, "created_asset_index": asset}
        self.confirm(transaction("acfg", creator, **created), after=after)
        return asset

    def _digest(self, purpose):
        return hashlib.sha256(f"{purpose} {len(self.transactions)}".encode()).digest()

    def _move(self, asset, amount, sender, receiver):
        self.balances[sender][asset] -= amount
        self.balances[receiver][asset] += amount
        assert self.balances[sender][asset] >= 0, "overspend"

    def _apply(self, raw):
        sender = raw["sender"]
        yield sender
        self._move(0, raw["fee"], sender, "fee sink")
        if transfer := raw.get("payment-transaction") or raw.get("asset-transfer-transaction"):
            asset, holder = transfer.get("asset-id", 0), transfer.get("sender", sender)
            self._move(asset, transfer["amount"], holder, transfer["receiver"])
            yield from (holder, transfer["receiver"])
            if heir := transfer.get("close-to") or transfer.get("close-remainder-to"):
                transfer["close-amount"] = self.balances[holder][asset]
                self._move(asset, transfer["close-amount"], holder, heir)
                yield heir
        elif asset := raw.get("created-asset-index"):
            self.assets[asset] = dict(raw["asset-config-transaction"]["params"])
            self.balances[sender][asset] = self.assets[asset]["total"]
        elif (config := raw.get("asset-config-transaction")) and "params" not in config:
            del self.balances[self.assets[config["asset-id"]]["creator"]][config["asset-id"]]
        elif application := raw.get("application-transaction"):
            yield from application["accounts"]
        if "rekey-to" in raw:
            self.signers[sender] = raw["rekey-to"]
        for inner in raw.get("inner-txns", ()):
            yield from self._apply(inner)
