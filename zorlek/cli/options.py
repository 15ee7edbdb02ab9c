"""Parameters that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Bot = Annotated[Path, typer.Argument(metavar="BOT", help="A zip, a folder or a .py file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
