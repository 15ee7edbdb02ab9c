"""Parses the indexer's transactions into transfers and application calls."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from algosdk import encoding, error

from zorlek.lib.errors import InputError

ALGO = 0
# A mnemonic does not show which kind of key it is, so each error that Falcon could cause says this.
NO_FALCON = "Falcon accounts are not supported: their 25 words give another address."
NOBODY = ""  # the other end of rewards and of a new asset's supply

BODIES = {
    "pay": "payment-transaction",
    "axfer": "asset-transfer-transaction",
    "acfg": "asset-config-transaction",
    "afrz": "asset-freeze-transaction",
    "appl": "application-transaction",
}

Json = dict[str, Any]
Amounts = dict[int, int]  # asset id to base units


class Move(NamedTuple):
    asset: int
    amount: int
    sender: str
    receiver: str
    forced: bool = False  # a clawback, which the sender never agreed to
    via: tuple[str, ...] = ()  # the senders of the calls that it was made inside


class Call(NamedTuple):
    """An application call that ran its approval program, and the numbers that it stored."""

    app: int
    method: bytes
    senders: tuple[str, ...]  # from the root transaction's down to its own
    accounts: tuple[str, ...]
    global_changes: dict[bytes, int]
    local_changes: dict[str, dict[bytes, int]]


@dataclass
class Transaction:
    """A root transaction with everything inside it."""

    id: str
    group: str  # its own id where it has no group
    round: int
    offset: int
    ts: int
    raw: Json
    moves: list[Move] = field(default_factory=list)
    fees: list[tuple[str, int]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    destroyed: list[int] = field(default_factory=list)
    named: set[str] = field(default_factory=set)  # the accounts in whose feeds it appears


def parse(raw: Json) -> Transaction:
    try:
        transaction = Transaction(
            id=_text(raw["id"]),
            group=_text(raw.get("group") or raw["id"]),
            round=uint64(raw["confirmed-round"]),
            offset=uint64(raw.get("intra-round-offset", 0)),
            ts=uint64(raw.get("round-time", 0)),
            raw=raw,
        )
        for part, senders in _walk(raw, ()):
            _read(part, senders, transaction)
    except KeyError as error:
        raise InputError(f"{_name(raw)} has no {error} field.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{_name(raw)} is not in the indexer's format: {error}.") from error
    return transaction


def in_order(transactions: Iterable[Transaction]) -> list[Transaction]:
    """Oldest first and each once, however the pages overlapped."""
    unique = {transaction.id: transaction for transaction in transactions}
    return sorted(unique.values(), key=lambda each: (each.round, each.offset))


def groups(transactions: Iterable[Transaction]) -> list[list[Transaction]]:
    members = defaultdict(list)
    for transaction in in_order(transactions):
        members[transaction.group].append(transaction)
    return list(members.values())


def net(moves: Iterable[Move], *accounts: str) -> Amounts:
    """What the accounts gained together. An asset that passed through them stays, at 0."""
    change: Amounts = defaultdict(int)
    for move in moves:
        if move.receiver in accounts:
            change[move.asset] += move.amount
        if move.sender in accounts:
            change[move.asset] -= move.amount
    return dict(change)


def total(*parts: Amounts) -> Amounts:
    """The sum, by asset id, without the assets that come to nothing."""
    summed: Amounts = defaultdict(int)
    for part in parts:
        for asset, amount in part.items():
            summed[asset] += amount
    return {asset: amount for asset, amount in sorted(summed.items()) if amount}


def negated(amounts: Amounts) -> Amounts:
    return {asset: -amount for asset, amount in amounts.items()}


def amounts_as_text(amounts: Amounts) -> dict[str, str]:
    """As they are stored, since JSON's numbers cannot be trusted with 64 bits."""
    return {str(asset): str(amount) for asset, amount in amounts.items()}


def amounts_of(stored: Json) -> Amounts:
    return {int(asset): int(amount) for asset, amount in stored.items()}


def uint64(value: object) -> int:
    """Require an integer. Amounts are unsigned 64-bit, so a float may have lost digits."""
    if type(value) is not int or not 0 <= value < 2**64:
        raise ValueError(f"{value!r:.40} is not a whole number from 0 to 2^64 - 1")
    return value


def _walk(raw: Json, above: tuple[str, ...]) -> Iterator[tuple[Json, tuple[str, ...]]]:
    senders = (*above, _text(raw["sender"]))
    yield raw, senders
    for inner in raw.get("inner-txns") or ():
        yield from _walk(inner, senders)


def _read(raw: Json, senders: tuple[str, ...], into: Transaction) -> None:
    sender = senders[-1]
    into.fees.append((sender, uint64(raw["fee"])))
    moves = [Move(ALGO, uint64(raw.get("sender-rewards", 0)), NOBODY, sender)]
    match raw["tx-type"]:
        case "pay":
            moves += _payment(raw, sender)
        case "axfer":
            moves += _asset_transfer(raw["asset-transfer-transaction"], sender)
        case "acfg":
            config = raw["asset-config-transaction"]
            if created := raw.get("created-asset-index"):
                supply = uint64(config["params"]["total"])
                moves.append(Move(uint64(created), supply, NOBODY, sender))
            elif config.get("asset-id") and not config.get("params"):
                into.destroyed.append(uint64(config["asset-id"]))
        case "afrz":
            into.named.add(_text(raw["asset-freeze-transaction"]["address"]))
        case "appl":
            call = _call(raw, senders)
            into.named.update(call.accounts)
            # A clear-state call succeeds whatever its arguments say.
            if raw["application-transaction"].get("on-completion") != "clear":
                into.calls.append(call)
        # Other types move only their fee, unless one is a known type misspelled.
        case other if any(map(raw.get, BODIES.values())):
            raise ValueError(f"tx-type {other!r:.40} is not one of {', '.join(BODIES)}")
    into.named.update(party for move in moves for party in (move.sender, move.receiver) if party)
    into.moves += [move._replace(via=senders[:-1]) for move in moves if move.amount]


def _payment(raw: Json, sender: str) -> Iterator[Move]:
    payment = raw["payment-transaction"]
    receiver = _text(payment["receiver"])
    yield Move(ALGO, uint64(payment["amount"]), sender, receiver)
    yield Move(ALGO, uint64(raw.get("receiver-rewards", 0)), NOBODY, receiver)
    if close_to := payment.get("close-remainder-to"):
        # The two fields report the same money.
        rest = payment.get("close-amount") or raw.get("closing-amount", 0)
        yield Move(ALGO, uint64(rest), sender, _text(close_to))
        yield Move(ALGO, uint64(raw.get("close-rewards", 0)), NOBODY, close_to)


def _asset_transfer(transfer: Json, sender: str) -> Iterator[Move]:
    asset, holder = uint64(transfer["asset-id"]), _text(transfer.get("sender") or sender)
    receiver = _text(transfer["receiver"])
    yield Move(asset, uint64(transfer["amount"]), holder, receiver, forced=holder != sender)
    if close_to := transfer.get("close-to"):
        yield Move(asset, uint64(transfer.get("close-amount", 0)), holder, _text(close_to))


def _call(raw: Json, senders: tuple[str, ...]) -> Call:
    call = raw["application-transaction"]
    arguments = call.get("application-args") or [""]
    return Call(
        app=uint64(call["application-id"]),
        method=base64.b64decode(arguments[0] or ""),
        senders=senders,
        accounts=tuple(map(_text, call.get("accounts") or ())),
        global_changes=_numbers(raw.get("global-state-delta") or []),
        local_changes={
            _text(change["address"]): _numbers(change["delta"])
            for change in raw.get("local-state-delta") or ()
        },
    )


def _numbers(delta: list[Json]) -> dict[bytes, int]:
    return {
        base64.b64decode(change["key"]): uint64(change["value"].get("uint", 0)) for change in delta
    }


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{value!r:.40} is not text")
    return value


def _name(raw: object) -> str:
    known = isinstance(raw, dict) and raw.get("id")
    return f"Transaction {known!r:.60}" if known else "A transaction"


def read_address(typed: str) -> str:
    """The canonical address. The last letter has spare bits, so several spellings give one key."""
    try:
        key = encoding.decode_address(typed.strip().upper())
    except (ValueError, error.WrongChecksumError, error.WrongKeyLengthError):
        key = None
    if not key:
        raise InputError("That is not an Algorand address: check all 58 letters and digits.")
    return str(encoding.encode_address(key))
