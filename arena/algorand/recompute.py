"""A chain bot's PnL and matches, worked out again from its evidence. It needs no server."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from arena.algorand.dexes import NETWORKS
from arena.algorand.ledger.classify import PEER, Effect, classify
from arena.algorand.ledger.results import Flowed, Result, Traded, Valued
from arena.algorand.ledger.wallet_account import WalletAccount, advance
from arena.algorand.pricing.prices import LAST_ROUND, Asset, Moment, Price, RecordedPrices
from arena.algorand.transactions import Json, amounts_of, in_order, parse, uint64
from seasons.rules import DAY
from zorlek.lib.errors import InputError

FORMAT = 1
MAX_SEASON = 5 * 366 * DAY


@dataclass(frozen=True)
class Recomputed:
    pnl: int  # microALGO
    matches: list[Json]
    difference: str | None  # the first claim that the transactions and prices do not give
    ts: int | None  # and its second


def recompute(evidence: Json) -> Recomputed:
    try:
        if evidence["format"] != FORMAT:
            raise InputError(f"This release reads chain evidence of format {FORMAT} only.")
        return _recompute(evidence)
    except KeyError as error:
        raise InputError(f"The chain evidence lacks {error}.") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"The chain evidence cannot be read: {error}.") from error


def claim(result: Traded | Flowed) -> Json:
    """A trade or flow as the evidence states it."""
    return {name: value for name, value in asdict(result).items() if name != "address"}


def _recompute(evidence: Json) -> Recomputed:
    address, start, end = evidence["address"], uint64(evidence["start"]), uint64(evidence["end"])
    if not start <= end <= start + MAX_SEASON:
        raise ValueError("its first and last seconds are not those of a season")
    effects = [_effect(group, evidence) for group in evidence["groups"]]
    corrections = {uint64(ts): amounts_of(change) for ts, change in evidence["corrections"]}
    account = WalletAccount(address, start, end, amounts_of(evidence["opening"]["holdings"]))
    results = list(
        advance(
            [account], {address: effects}, {address: corrections}, (start, end), _prices(evidence)
        )
    )
    values = [result.value for result in results if isinstance(result, Valued)]
    pnl = values[-1] - values[0] - sum(each.value for each in results if isinstance(each, Flowed))
    rounds = {effect.group: effect.round for effect in effects}
    matches = [
        {**claim(result), "round": rounds[result.key.partition(":")[0]]}
        for result in results
        if isinstance(result, Traded) and result.kind == PEER
    ]
    differences = list(_differences(results, evidence["claimed"], rounds))
    if pnl != (claimed := evidence["claimed"]["pnl"]):
        differences.append((end + 1, f"The PnL is {pnl} microALGO, not {claimed!r:.40}."))
    if not differences:
        return Recomputed(pnl, matches, None, None)
    ts, sentence = min(differences, key=lambda difference: difference[0])
    return Recomputed(pnl, matches, sentence, min(ts, end))


def _effect(group: Json, evidence: Json) -> Effect:
    members = in_order(map(parse, group["transactions"]))
    entrants = {address for address, start in evidence["entrants"].items() if start < members[0].ts}
    dexes = NETWORKS[evidence["network"]]
    return classify(members, evidence["address"], entrants, dexes, group["pact_pools"])


def _prices(evidence: Json) -> RecordedPrices:
    assets = {
        int(asset): Asset(int(asset), about["unit"], range(20)[about["decimals"]])
        for asset, about in evidence["assets"].items()
    }
    prices: dict[int, list[tuple[Moment, Price | None]]] = defaultdict(list)
    for row in evidence["prices"]:
        price = None
        if row["mid"] is not None:
            mid = Fraction(*map(int, row["mid"].split("/")))
            price = Price(mid, uint64(row["depth"]), row["source"], row["round"], row["ts"])
        moment = Moment(uint64(row["from_ts"]), uint64(row["from_round"] or LAST_ROUND))
        prices[row["asset"]].append((moment, price))
    for changes in prices.values():
        changes.sort(key=lambda change: change[0])
    return RecordedPrices(assets, prices)


def _differences(
    results: list[Result], claimed: Json, rounds: dict[str, int]
) -> Iterator[tuple[int, str]]:
    for name, kind in (("trade", Traded), ("flow", Flowed)):
        ours = {each.key: claim(each) for each in results if isinstance(each, kind)}
        for row in claimed[f"{name}s"]:
            if (our := ours.pop(row["key"], None)) != row:
                yield _mismatch(name, our, row, rounds)
        for our in ours.values():
            yield _mismatch(name, our, None, rounds)
    values = {each.ts: each.value for each in results if isinstance(each, Valued)}
    for ts, value in claimed["valuations"]:
        if values.get(uint64(ts)) != value:
            yield ts, f"At second {ts} the value is {values.get(ts)} microALGO, not {value!r:.40}."


def _mismatch(
    name: str, ours: Json | None, theirs: Json | None, rounds: dict[str, int]
) -> tuple[int, str]:
    row: Any = ours or theirs
    group, ts = row["key"].partition(":")[0], uint64(row["ts"])
    where = f"At second {ts}"
    if group in rounds:
        where = f"In round {rounds[group]} (second {ts}, group {group!r:.60})"
    if ours is None:
        return ts, f"{where} a {name} is claimed that the transactions do not give."
    if theirs is None:
        return ts, f"{where} the transactions give a {name} that is not claimed."
    fields = ", ".join(field for field in ours if ours[field] != theirs.get(field))
    return ts, f"{where} the {name} differs from the claimed one in: {fields or 'its fields'}."
