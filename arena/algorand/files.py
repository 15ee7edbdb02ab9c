"""Transactions saved from an indexer: a page, a list of them or of pages, or just one."""

import json
from collections.abc import Iterator
from pathlib import Path

from arena.algorand.dexes import NETWORKS, pact_claims, pool_calls
from arena.algorand.ledger.classify import Effect, classify
from arena.algorand.transactions import Json, Transaction, groups, parse
from zorlek.lib.errors import InputError


def read_transactions(path: Path) -> list[Transaction]:
    try:
        return [parse(raw) for raw in _unwrap(json.loads(path.read_bytes()))]
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not JSON: {error}.") from error


def effects_on(address: str, transactions: list[Transaction], entrants: set[str]) -> list[Effect]:
    """Classify saved transactions offline, trusting any call that looks like Pact's.

    With no `entrants` named, every other party counts as a bot, unless it deals with a pool.
    """
    effects = []
    for group in groups(transactions):
        on_testnet = str(group[0].raw.get("genesis-id")).startswith("testnet")
        dexes, pact_pools = NETWORKS["testnet" if on_testnet else "mainnet"], pact_claims(group)
        pools = {held for call in pool_calls(group, dexes, pact_pools) for held in call.accounts}
        pairs = [{move.sender, move.receiver} for each in group for move in each.moves]
        dealers = {party for pair in pairs if pair & pools for party in pair}
        others = entrants or {party for pair in pairs for party in pair if party} - dealers
        effects.append(classify(group, address, others, dexes, pact_pools))
    return [effect for effect in effects if effect.matters]


def _unwrap(document: object) -> Iterator[Json]:
    match document:
        case list(items) | {"transactions": list(items)}:
            for item in items:
                yield from _unwrap(item)
        case {"transaction": dict(raw)}:
            yield raw
        case dict({"tx-type": _}):
            yield document
        case _:
            raise InputError("Expected an indexer's page, a list of transactions or a transaction.")
