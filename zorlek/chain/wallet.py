"""A builder's key and their own node. Nothing here talks to the site."""

import base64
import os
from fractions import Fraction
from typing import Self

from algosdk import account, encoding, error, mnemonic, transaction, util
from algosdk.atomic_transaction_composer import AccountTransactionSigner

from arena.algorand.clients.service import Node, NotFound
from arena.algorand.dexes import NETWORKS
from arena.algorand.pricing.pools import tinyman_address
from arena.algorand.swaps import MIN_FEE, Amount
from arena.algorand.transactions import ALGO, read_address
from zorlek.lib.errors import InputError, Refused

PUBLIC_NODE = "https://{}-api.4160.nodely.dev"
VALID_ROUNDS = 30  # about a minute and a half
MAX_FEE = 5_000  # microALGO
OPT_IN_DEPOSIT = 100_000  # what the chain locks for each asset that an account can hold
MIN_POOL_ALGO = 1_000_000_000  # microALGO; a thinner pool is too easily manipulated


def key_from_environment(variable: str) -> str:
    words = os.environ.get(variable, "").lower().replace(",", " ").split()
    try:
        return str(mnemonic.to_private_key(" ".join(words)))
    except (error.WrongMnemonicLengthError, error.WrongChecksumError, KeyError, ValueError):
        # The cause is dropped, because it could quote the words.
        fault = "not a valid phrase" if len(words) == 25 else f"{len(words)} words long"
        raise InputError(f"Set {variable} to your account's 25 words. It is {fault}.") from None


class Wallet:
    def __init__(
        self,
        key: str,
        *,
        mainnet: bool = False,
        node_url: str = "",
        node_token: str = "",
        address: str = "",
        max_fee: int = MAX_FEE,
    ) -> None:
        """`address` is needed only for an account that was rekeyed to this key."""
        self.network = "mainnet" if mainnet else "testnet"
        self.address = read_address(address or account.address_from_private_key(key))
        self.max_fee = max_fee
        self._key = key
        headers = {"X-Algo-API-Token": node_token} if node_token else {}
        self.node = Node(node_url or PUBLIC_NODE.format(self.network), headers, tries=3)

    @classmethod
    def from_environment(cls, *, mainnet: bool = False) -> Self:
        return cls(
            key_from_environment("ALGORAND_MNEMONIC"),
            mainnet=mainnet,
            node_url=os.environ.get("ALGORAND_NODE_URL", ""),
            node_token=os.environ.get("ALGORAND_NODE_TOKEN", ""),
            address=os.environ.get("ALGORAND_ADDRESS", ""),
        )

    def parameters(self) -> transaction.SuggestedParams:
        """For a new transaction. It fails if the node follows another network, such as mainnet."""
        params = self.node.parameters(self.network, max_fee=self.max_fee)
        params.fee, params.last = max(params.fee, MIN_FEE), params.first + VALID_ROUNDS
        return params

    def is_funded(self) -> bool:
        return bool(self.node.get(f"/v2/accounts/{self.address}")["amount"])

    def balances(self) -> dict[int, int]:
        """What it can spend, in base units, of ALGO and of each asset that it has opted in to."""
        state = self.node.get(f"/v2/accounts/{self.address}")
        held = {each["asset-id"]: each["amount"] for each in state.get("assets") or ()}
        return held | {ALGO: max(0, state["amount"] - state["min-balance"])}

    def prepare(self, give: Amount, get: Amount) -> None:
        """Check that it can pay `give`, and opt in to the asset of `get` if it has not."""
        params, balances = self.parameters(), self.balances()
        opts_in = get.asset not in balances
        needed = {ALGO: params.fee + opts_in * (params.fee + OPT_IN_DEPOSIT)}
        needed[give.asset] = needed.get(give.asset, 0) + give.amount
        for asset, amount in needed.items():
            if (held := balances.get(asset, 0)) < amount:
                name = "microALGO" if asset == ALGO else f"of asset {asset}"
                raise Refused(f"{self.address} needs {amount:,} {name}, and can spend {held:,}.")
        if opts_in:
            opt_in = transaction.AssetOptInTxn(self.address, params, get.asset)
            self.node.send([self.sign(opt_in)])
            self.node.get(f"/v2/status/wait-for-block-after/{params.first}")

    def pool_price(self, asset: int) -> Fraction | None:
        """MicroALGO for a base unit, in the asset's Tinyman pool. None without a deep one."""
        app = NETWORKS[self.network].tinyman
        try:
            path = f"/v2/accounts/{tinyman_address(app, asset, ALGO)}/applications/{app}"
            pairs = self.node.get(path)["app-local-state"]["key-value"]
        except NotFound:
            return None
        state = {base64.b64decode(pair["key"]): pair["value"]["uint"] for pair in pairs}
        held, algo = state.get(b"asset_1_reserves", 0), state.get(b"asset_2_reserves", 0)
        return Fraction(algo, held) if held and algo >= MIN_POOL_ALGO else None

    def sign(self, own: transaction.Transaction) -> str:
        """In base64. Pass only a transaction that was built on this machine."""
        (signed,) = AccountTransactionSigner(self._key).sign_transactions([own], [0])
        return str(encoding.msgpack_encode(signed))

    def sign_text(self, text: str) -> str:
        """The signature is of a prefixed text, so it can never be that of a transaction."""
        return str(util.sign_bytes(text.encode(), self._key))
