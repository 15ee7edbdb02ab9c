"""`zorlek chain`: the season ledger's reading of Algorand transactions, on a file."""

import json
from pathlib import Path
from typing import Annotated

import typer

from arena.algorand.files import effects_on, read_transactions
from arena.algorand.ledger.classify import Effect
from arena.algorand.transactions import ALGO, Amounts, read_address
from zorlek.cli.options import AsJson

app = typer.Typer(help="Read Algorand transactions as a chain season does.")


@app.command()
def flows(
    file: Annotated[Path, typer.Argument(help="Indexer JSON: a page, a list or one transaction.")],
    address: Annotated[str, typer.Option(help="The account to follow.")],
    peer: Annotated[
        list[str] | None,
        typer.Option(help="Another entered bot; repeat it. By default any account may be one."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """An account's net change in each asset, fees included, and each group's kind."""
    address, entrants = read_address(address), set(map(read_address, peer or ()))
    transactions = read_transactions(file)
    effects = effects_on(address, transactions, entrants)
    net: Amounts = {}
    for effect in effects:
        for asset, amount in effect.net.items():
            net[asset] = net.get(asset, 0) + amount
        # Its supply goes with no amount stated, so only what this file added can be taken away.
        net |= {asset: min(net[asset], 0) for asset in effect.destroyed if asset in net}
    fees = sum(effect.fees for effect in effects)
    if as_json:
        groups = [_described(effect) for effect in effects]
        report = {"address": address, "net": _keyed(net), "fees": fees, "groups": groups}
        print(json.dumps(report, indent=2))
    elif not effects:
        print(f"None of the file's {len(transactions):,} transactions moves this account's money.")
    else:
        for effect in effects:
            print(f"Round {effect.round}  {effect.kind:9}  {_listed(effect.net)}")
        print(f"Net, after {fees:,} microALGO in fees: {_listed(net)}")


def _described(effect: Effect) -> dict[str, object]:
    return {
        "group": effect.group,
        "round": effect.round,
        "ts": effect.ts,
        "kind": effect.kind,
        "net": _keyed(effect.net),
        "fees": effect.fees,
        "peers": {other: _keyed(change) for other, change in effect.peers.items()},
        "pools": _keyed(effect.pools),
        "external": _keyed(effect.external),
        "destroyed": effect.destroyed,
    }


def _keyed(amounts: Amounts) -> dict[str, int]:
    return {str(asset): amount for asset, amount in sorted(amounts.items())}


def _listed(amounts: Amounts) -> str:
    changes = [
        f"{amount:+,} microALGO" if asset == ALGO else f"{amount:+,} of asset {asset}"
        for asset, amount in sorted(amounts.items())
        if amount
    ]
    return ", ".join(changes) or "no change"
