"""Parameters that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from seasons.rules import RULE_PRESETS

Bot = Annotated[Path, typer.Argument(metavar="BOT", help="A zip, a folder or a .py file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Preset = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"The rules to start from: {' or '.join(RULE_PRESETS)}."),
]
