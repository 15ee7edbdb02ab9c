"""Everything that a stranger needs to recompute a chain bot's results, as plain JSON."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from arena import models
from arena.algorand.ledger.results import Flowed, Traded
from arena.algorand.ledger.wallet_account import mark_after
from arena.algorand.pricing.prices import LAST_ROUND, Moment
from arena.algorand.recompute import FORMAT, claim
from arena.algorand.transactions import Json, parse
from seasons.rules import MINUTE
from submissions.models import Entry
from zorlek.lib.errors import Refused

PRICE_FIELDS = ("from_ts", "from_round", "mid", "depth", "source", "round", "ts")


def export(entry: Entry) -> Json:
    """The entry's evidence, up to its latest valuation."""
    valuations = [list(row) for row in entry.valuations.order_by("ts").values_list("ts", "value")]
    wallet = models.Wallet.objects.filter(entry=entry).first()
    if wallet is None or not valuations:
        raise Refused(f"{entry.bot} has no results on chain yet.")
    season, end = entry.season, valuations[-1][0]
    groups = list(wallet.groups.filter(ts__lte=end).order_by("pk"))
    trades, flows = list(_trades(entry, end)), list(_flows(entry, end))
    opening = wallet.opening_holdings

    moments = [Moment(ts) for ts, _ in valuations] + [Moment(row.ts, row.round) for row in groups]
    corrected = wallet.mismatches.filter(corrected_ts__lte=end).order_by("corrected_ts")
    corrections: list[Any] = [[row.corrected_ts, row.difference] for row in corrected]
    moments = sorted(moments + [Moment(ts) for ts, _ in corrections])
    assets = {int(asset) for held in (opening, *dict(corrections).values()) for asset in held}
    transactions = (parse(raw) for group in groups for raw in json.loads(group.transactions))
    assets |= {move.asset for each in transactions for move in each.moves}
    network = season.rules.network
    known = [row for row in models.Asset.objects.filter(network=network) if row.asset_id in assets]
    wallets = models.Wallet.objects.filter(entry__season=season).select_related("entry__season")
    return {
        "format": FORMAT,
        "network": network,
        "address": entry.address,
        "start": wallet.start,
        "end": end,
        **({"max_pair_matches": cap} if (cap := season.rules.max_pair_matches) else {}),
        "opening": {"round": wallet.opening_round, "holdings": opening},
        "entrants": {each.entry.address: each.start for each in wallets},
        "assets": {
            str(row.asset_id): {"unit": row.unit, "decimals": row.decimals} for row in known
        },
        "groups": [
            {"transactions": json.loads(group.transactions), "pact_pools": group.pact_pools}
            for group in groups
        ],
        "corrections": corrections,
        "prices": [price for row in known for price in _prices(entry, row.asset_id, moments)],
        "claimed": {
            "pnl": valuations[-1][1] - valuations[0][1] - sum(flow["value"] for flow in flows),
            "valuations": valuations,
            "trades": trades,
            "flows": flows,
        },
    }


def _trades(entry: Entry, end: int) -> Iterator[Json]:
    """The entry's trades from its own side, even where it is stored as the counterparty."""
    rows = models.Trade.objects.filter(Q(entry=entry) | Q(counterparty=entry), ts__lte=end)
    for row in rows.select_related("entry", "counterparty").order_by("ts", "pk"):
        if row.entry == entry:
            other = row.counterparty.address if row.counterparty else ""
            sides = row.gave, row.got, row.gave_value, row.got_value
        else:
            other, sides = row.entry.address, (row.got, row.gave, row.got_value, row.gave_value)
        yield claim(Traded(entry.address, row.source_key, row.ts, row.kind, other, *sides))


def _flows(entry: Entry, end: int) -> Iterator[Json]:
    for row in entry.flows.filter(ts__lte=end).order_by("ts", "pk"):
        yield claim(Flowed(entry.address, row.source_key, row.ts, row.kind, row.value, row.legs))


def _prices(entry: Entry, asset: int, moments: list[Moment]) -> list[Json]:
    """The stored prices that the entry's results depend on.

    They are the ones in force at `moments`, and at the marks around each gain or loss of a price.
    """
    stored = models.Price.objects.filter(season=entry.season, asset_id=asset)
    rows: list[Any] = list(
        stored.filter(from_ts__lte=moments[-1].ts).order_by("pk").values(*PRICE_FIELDS)
    )
    priced = [False, *(bool(row["mid"]) for row in rows)]
    transitions = {index for index in range(len(rows)) if priced[index] != priced[index + 1]}
    marks = [mark_after(rows[index]["from_ts"]) for index in transitions]
    needed = sorted([*moments, *map(Moment, marks), *(Moment(ts - MINUTE) for ts in marks)])
    places = [
        bisect_left(needed, Moment(row["from_ts"], row["from_round"] or LAST_ROUND)) for row in rows
    ]
    places.append(len(needed))
    return [
        {"asset": asset, **row, "mid": row["mid"] or None}
        for index, row in enumerate(rows)
        if index in transitions or places[index] < places[index + 1]
    ]
