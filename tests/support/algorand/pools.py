"""Constant-product pools that leave the traces that Tinyman v2's and Pact's do."""

import math
import struct

from arena.algorand.dexes import NETWORKS, app_address
from arena.algorand.pricing.pools import tinyman_address
from tests.support.algorand.chain import FAUCET, FEE, ONE, call, delta, send


class Pool:
    """Its methods change the reserves and return the group, for the caller to confirm."""

    def _open(self, amounts):
        self.reserves, self.issued = dict.fromkeys(amounts, 0), 0
        self.chain.balances[FAUCET][0] += amounts.get(0, 0) + 3 * FEE
        if all(amounts.values()):
            self.chain.confirm(*self.add(FAUCET, amounts))

    def swap(self, trader, asset, amount, payer=None):
        (other,) = self.reserves.keys() - {asset}
        kept = amount * 997 // 1000
        self.paid_out = self.reserves[other] * kept // (self.reserves[asset] + kept)
        self.reserves[asset] += amount
        self.reserves[other] -= self.paid_out
        payout = send(self.address, trader, self.paid_out, other, fee=0)
        return [send(payer or trader, self.address, amount, asset), self._call(trader, 0, payout)]

    def add(self, trader, amounts):
        shares = (self.issued * n // self.reserves[asset] for asset, n in amounts.items())
        minted = min(shares) if self.issued else math.isqrt(math.prod(amounts.values()))
        self.issued += minted
        self.reserves = {asset: n + amounts[asset] for asset, n in self.reserves.items()}
        deposits = [send(trader, self.address, n, asset) for asset, n in amounts.items()]
        return [*deposits, self._call(trader, 1, send(self.address, trader, minted, self.token, 0))]

    def remove(self, trader, tokens):
        out = {asset: n * tokens // self.issued for asset, n in self.reserves.items()}
        self.issued -= tokens
        self.reserves = {asset: n - out[asset] for asset, n in self.reserves.items()}
        payouts = [send(self.address, trader, n, asset, fee=0) for asset, n in out.items()]
        return [send(trader, self.address, tokens, self.token), self._call(trader, 2, *payouts)]

    def _changes(self, keys, liquidity):
        values = [self.reserves[asset] for asset in self.assets] + [self.issued] * bool(liquidity)
        changed = dict(zip(keys, values, strict=False))
        self.state |= changed
        return delta(changed)


class Tinyman(Pool):
    def __init__(self, chain, amounts):
        self.chain, self.app = chain, NETWORKS[chain.network].tinyman
        self.assets = sorted(amounts, reverse=True)
        self.address, creator = tinyman_address(self.app, *self.assets), app_address(self.app)
        chain.balances[creator][0] += ONE
        self.token = chain.create(creator, "TMPOOL2", 2**64 - 1, reserve=self.address)
        chain.confirm(send(creator, self.address, 2**64 - 1, self.token))
        self.state = chain.local_states[self.address][self.app] = {
            "asset_1_id": self.assets[0],
            "asset_2_id": self.assets[1],
            "pool_token_asset_id": self.token,
        }
        self._open(amounts)

    def _call(self, trader, action, *payouts):
        keys = ("asset_1_reserves", "asset_2_reserves", "issued_pool_tokens")
        changes = [{"address": self.address, "delta": self._changes(keys, action)}]
        method = ("swap", "add_liquidity", "remove_liquidity")[action]
        return call(
            trader, self.app, method, *payouts, accounts=[self.address], local_state_delta=changes
        )


class Pact(Pool):
    def __init__(self, chain, amounts, *, creator=None, name="PACT AMM"):
        self.chain, self.app, self.assets = chain, chain.new_id(), sorted(amounts)
        self.address, factory = app_address(self.app), NETWORKS[chain.network].pact_factories[0]
        chain.balances[self.address][0] += ONE
        self.token = chain.create(self.address, "PLP", 2**64 - 1)
        config = struct.pack(">3Q", *self.assets, 30)
        self.state = {"CONFIG": config, "LTID": self.token, "CONTRACT_NAME": name.encode()}
        chain.apps[self.app] = (creator or app_address(factory), self.state)
        if not creator:
            chain.boxes[factory][config + struct.pack(">Q", self.app)] = struct.pack(">Q", self.app)
        self._open(amounts)

    def _call(self, trader, action, *payouts):
        changes = self._changes(("A", "B", "L"), action)
        method = ("SWAP", "ADDLIQ", "REMLIQ")[action]
        return call(trader, self.app, method, *payouts, global_state_delta=changes)


class PactWeighted(Pool):
    """Deposits go to the shared vault, which pays out inside the pool's call to it."""

    SELECTORS = ("035942b0", "644921bf", "53a36b24")  # as seen on mainnet

    def __init__(self, chain, amounts, *, weight=5_000, creator=None):
        dexes = NETWORKS[chain.network]
        self.chain, self.app, self.assets = chain, chain.new_id(), sorted(amounts)
        self.account, self.vault = app_address(self.app), dexes.pact_vault
        self.address = app_address(self.vault)
        chain.balances[self.account][0] += ONE
        self.token = chain.create(self.account, "PLP", 2**64 - 1)
        self.state = dict(zip(("asset_a", "asset_b"), self.assets, strict=True))
        self.state |= {"lp_asset": self.token, "weight_a": weight, "vault": self.vault}
        chain.apps[self.app] = (creator or app_address(dexes.pact_weighted_factory), self.state)
        self._open(amounts)

    def remove(self, trader, tokens):
        _, pool_call = super().remove(trader, tokens)
        return [send(trader, self.account, tokens, self.token), pool_call]

    def reweigh(self, weight):
        self.state["weight_a"] = weight
        changes = delta({"weight_a": weight})
        return call(FAUCET, self.app, "set", accounts=[self.account], global_state_delta=changes)

    def _call(self, trader, action, *payouts):
        if action == 1:
            inner = payouts[0] | {"sender": self.account}
        else:
            inner = call(self.account, self.vault, "pay", *payouts, fee=0)
        changes = self._changes(("reserve_a", "reserve_b", "issued_lp"), action)
        method = bytes.fromhex(self.SELECTORS[action])
        return call(trader, self.app, method, inner, global_state_delta=changes)
