"""A swap between two accounts as an atomic group: building one, and checking another's.

The site and a bot's client each run this check, and neither relies on the other's.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgpack
from algosdk import constants, encoding, transaction
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey

from arena.algorand.transactions import ALGO
from zorlek.lib.errors import Refused

MIN_FEE = 1_000  # microALGO
MAX_ROUNDS = 100  # under five minutes, for which the taker is bound and the maker is not
MAX_CHARACTERS = 1_000  # of one member, in base64
_UNSAFE_FIELDS = {
    "rekey": "rekeys an account",
    "close": "closes an account",
    "aclose": "closes out an asset",
    "asnd": "claws an asset back",
}

Fields = dict[str, Any]


class BadGroup(Refused):
    def __init__(self, fault: str) -> None:
        super().__init__(f"The group is not the deal that was agreed: it {fault}.")


class Amount(NamedTuple):
    asset: int  # 0 is ALGO
    amount: int  # in base units


@dataclass(frozen=True)
class Deal:
    """The maker gives `give`, and the taker pays `want`."""

    offer: int
    maker: str
    taker: str
    give: Amount
    want: Amount

    def group(self, params: transaction.SuggestedParams) -> list[transaction.Transaction]:
        """The maker's transfer, then the taker's. Each pays its own fee."""
        # The note ties a signature to one offer, and keeps two equal deals apart.
        note = f"zorlek offer {self.offer}".encode()
        legs = (self.maker, self.taker, self.give), (self.taker, self.maker, self.want)
        group: list[transaction.Transaction] = transaction.assign_group_id(
            [_transfer(sender, receiver, what, params, note) for sender, receiver, what in legs]
        )
        return group


def check_group(
    deal: Deal, members: Sequence[str], network: str, max_fee: int
) -> transaction.Transaction:
    """Return the maker's transfer, built afresh from the deal, or raise `BadGroup`.

    `members` are the maker's unsigned transfer and the taker's signed one, in base64. The taker
    chooses only the fee and the rounds. All else must equal what `Deal.group` gives.
    """
    if len(members) != 2:
        raise BadGroup(f"has {len(members)} transactions, not 2")
    try:
        makers, signed = map(_decode, members)
        _refuse_unsafe_fields(makers, signed["txn"])
        wanted = deal.group(_parameters(makers, network, max_fee))
        for given, own in zip((makers, signed["txn"]), wanted, strict=True):
            _require_equal(given, _decode(encoding.msgpack_encode(own)))
        if makers["grp"] != wanted[0].group or signed["txn"]["grp"] != wanted[0].group:
            raise BadGroup("has the id of another group")
        _require_signature(signed, wanted[1])
        # A node reads bytes, so nothing may hide in another spelling of the same fields.
        if list(members) != [encoding.msgpack_encode(wanted[0]), _canonical(signed, wanted[1])]:
            raise BadGroup("is not in canonical form")
    except (AttributeError, KeyError, TypeError, ValueError, msgpack.UnpackException):
        raise BadGroup("cannot be read as a transfer and a signed transfer") from None
    return wanted[0]


def group_id(member: transaction.Transaction) -> str:
    """As the indexer writes it."""
    return base64.b64encode(member.group or b"").decode()


def _transfer(
    sender: str, receiver: str, what: Amount, params: transaction.SuggestedParams, note: bytes
) -> transaction.Transaction:
    if what.asset == ALGO:
        return transaction.PaymentTxn(sender, params, receiver, what.amount, note=note)
    return transaction.AssetTransferTxn(
        sender, params, receiver, what.amount, what.asset, note=note
    )


def _decode(member: str) -> Fields:
    if len(member) > MAX_CHARACTERS:
        raise BadGroup("has a transaction too long to be a transfer")
    fields = msgpack.unpackb(base64.b64decode(member, validate=True))
    if not isinstance(fields, dict):
        raise TypeError
    return fields


def _refuse_unsafe_fields(*members: Fields) -> None:
    """The comparison would refuse these too, but with a less helpful message."""
    for fields in members:
        for name, fault in _UNSAFE_FIELDS.items():
            if name in fields:
                raise BadGroup(fault)


def _parameters(fields: Fields, network: str, max_fee: int) -> transaction.SuggestedParams:
    fee, first, last = (fields.get(name, 0) for name in ("fee", "fv", "lv"))
    if {type(fee), type(first), type(last)} != {int} or len(fields["gh"]) != 32:
        raise TypeError
    if not MIN_FEE <= fee <= max_fee:
        raise BadGroup(f"has a fee of {fee:,} microALGO, outside {MIN_FEE:,} to {max_fee:,}")
    if not 0 < first < last <= first + MAX_ROUNDS:
        raise BadGroup(f"must be valid for 1 to {MAX_ROUNDS} rounds")
    if not fields["gen"].startswith(network):
        raise BadGroup(f"is not for {network}")
    genesis = base64.b64encode(fields["gh"]).decode()
    return transaction.SuggestedParams(fee, first, last, genesis, fields["gen"], flat_fee=True)


def _require_equal(given: Fields, wanted: Fields) -> None:
    names = (given.keys() | wanted.keys()) - {"grp"}
    if differing := sorted(name for name in names if given.get(name) != wanted.get(name)):
        raise BadGroup(f"differs in {', '.join(map(ascii, differing)):.100}")


def _require_signature(signed: Fields, transfer: transaction.Transaction) -> None:
    """A rekeyed account names its signer, and the chain checks that it is the right one."""
    signer = signed.get("sgnr") or encoding.decode_address(transfer.sender)
    message = constants.txid_prefix + base64.b64decode(encoding.msgpack_encode(transfer))
    try:
        VerifyKey(signer).verify(message, signed["sig"])
    except (CryptoError, KeyError):
        raise BadGroup("lacks the taker's signature") from None


def _canonical(signed: Fields, transfer: transaction.Transaction) -> str:
    signer = encoding.encode_address(signed["sgnr"]) if "sgnr" in signed else None
    whole = transaction.SignedTransaction(transfer, base64.b64encode(signed["sig"]), signer)
    return str(encoding.msgpack_encode(whole))
