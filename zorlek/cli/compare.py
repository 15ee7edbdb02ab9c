import json
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from submissions.checks.archive import unpack
from submissions.checks.problems import Rejected
from submissions.checks.sources import parse_sources
from submissions.checks.zips import pack
from submissions.similarity import source
from zorlek.cli.options import AsJson, Bot
from zorlek.lib.errors import InputError

app = typer.Typer()


@app.command()
def compare(a: Bot, b: Bot, as_json: AsJson = False) -> None:
    """Measure how alike two bots' source is, as the screening for copies does."""
    result = source.compare(_files(a), _files(b))
    if as_json:
        print(json.dumps(result))
        return
    console = Console(highlight=False)
    if result["matches"]:
        table = Table(show_lines=True, expand=True)
        for path in (a, b):
            table.add_column(Text(str(path)), ratio=1, overflow="fold")
        for match in result["matches"]:
            table.add_row(_listing(match["a"]), _listing(match["b"]))
        console.print(table)
    verdict = "flagged for review" if result["flagged"] else "not flagged"
    print(f"Similarity {result['similarity']:.2f}: {verdict}.")
    print(f"A pair is flagged from {source.THRESHOLD}. Code from the starter bots does not count.")


def _files(path: Path) -> source.Files:
    try:
        files, _ = unpack(pack(path))
    except Rejected as rejected:
        raise InputError(f"{path}: {rejected.problems[0]}") from None
    trees, problems = parse_sources(files)
    if problems or not trees:
        raise InputError(f"{path}: {problems[0] if problems else 'There is no Python file in it.'}")
    return files


def _listing(side: dict[str, Any]) -> Text:
    listing = Text(side["file"], style="bold")
    for number, line in enumerate(side["lines"], side["first_line"]):
        listing.append(f"\n{number:>4} ", style="not bold dim").append(line, style="not bold")
    return listing
