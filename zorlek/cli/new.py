import shlex
from pathlib import Path
from typing import Annotated

import typer

from submissions.starters import DEFAULT, STARTERS
from zorlek.lib.errors import InputError

app = typer.Typer()

_CHOICES = "\n\n".join(f"{name}: {starter.summary}" for name, starter in STARTERS.items())


@app.command(epilog=_CHOICES)
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is not there.")],
    starter: Annotated[str, typer.Option(metavar="NAME", help="One of those below.")] = DEFAULT,
) -> None:
    """Write a starter bot."""
    chosen = STARTERS.get(starter.lower())
    if chosen is None:
        raise InputError(f"There is no starter {starter!r}. Choose from {', '.join(STARTERS)}.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the bot.")
    files = chosen.files() | {"test_bot.py": chosen.unit_test}
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is already there. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    place = shlex.quote(str(folder))
    rival = " --against OTHER_BOT" if chosen.desk else ""
    print(f"Wrote {chosen.title} to {folder / 'bot.py'}, with its tests beside it.")
    print(f"{chosen.summary}\n\nNext:")
    print(f"  zorlek backtest {place} --tape sample{rival}")
    print(f"  zorlek check {place}\n  zorlek submit {place}")
