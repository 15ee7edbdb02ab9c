import json
import math
from pathlib import Path
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ratings.scoring import results_file
from zorlek.cli.options import AsJson
from zorlek.lib.text import escaped

app = typer.Typer()


@app.command()
def rate(
    matches: Annotated[Path, typer.Argument(help="A CSV with the columns date,a,b,score_a.")],
    as_json: AsJson = False,
) -> None:
    """Rate a file of matches with Glicko-2, one period a day, as a season does."""
    players = results_file.rate(results_file.read(matches))
    if as_json:
        print(json.dumps([player._asdict() for player in players], indent=2))
    elif not players:
        print(f"{matches.name} has no matches under its header.")
    else:
        Console().print(_table(players))


def _table(players: list[results_file.Player]) -> Table:
    figures = (Column(name, justify="right") for name in ("Rating", "RD", "Volatility", "Games"))
    table = Table(
        Column("#", justify="right"),
        Column("Player", overflow="fold"),
        *figures,
        "Division",
        box=box.SIMPLE_HEAD,
    )
    for place, player in enumerate(players, 1):
        table.add_row(
            str(place),
            Text(escaped(player.player)),
            str(math.floor(player.rating)),
            f"{player.rd:.0f}",
            f"{player.volatility:.4f}",
            str(player.games),
            player.division,
        )
    return table
