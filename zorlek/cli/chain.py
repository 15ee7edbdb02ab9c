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
        # Destroying an asset states no amount, so only the gains seen in this file are removed.
        net |= {asset: min(net[asset], 0) for asset in effect.destroyed if asset in net}
    fees = sum(effect.fees for effect in effects)
    if as_json:
        groups = [_effect_json(effect) for effect in effects]
        report = {"address": address, "net": _amounts_json(net), "fees": fees, "groups": groups}
        print(json.dumps(report, indent=2))
    elif not effects:
        print(f"None of the file's {len(transactions):,} transactions moves this account's money.")
    else:
        for effect in effects:
            print(f"Round {effect.round}  {effect.kind:9}  {_amounts_text(effect.net)}")
        print(f"Net, after {fees:,} microALGO in fees: {_amounts_text(net)}")


def _effect_json(effect: Effect) -> dict[str, object]:
    return {
        "group": effect.group,
        "round": effect.round,
        "ts": effect.ts,
        "kind": effect.kind,
        "net": _amounts_json(effect.net),
        "fees": effect.fees,
        "peers": {other: _amounts_json(change) for other, change in effect.peers.items()},
        "pools": _amounts_json(effect.pools),
        "external": _amounts_json(effect.external),
        "destroyed": effect.destroyed,
    }


def _amounts_json(amounts: Amounts) -> dict[str, int]:
    return {str(asset): amount for asset, amount in sorted(amounts.items())}


def _amounts_text(amounts: Amounts) -> str:
    changes = [
        f"{amount:+,} microALGO" if asset == ALGO else f"{amount:+,} of asset {asset}"
        for asset, amount in sorted(amounts.items())
        if amount
    ]
    return ", ".join(changes) or "no change"
