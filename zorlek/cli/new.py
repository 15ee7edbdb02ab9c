import shlex
from importlib import resources
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from submissions.checks.requirements import ALLOWED
from submissions.starters import DEFAULT, STARTERS
from zorlek.lib.errors import InputError

app = typer.Typer()

_CHOICES = "\n\n".join(f"{name}: {starter.summary}" for name, starter in STARTERS.items())


@app.command(epilog=_CHOICES)
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is not there.")],
    starter: Annotated[str, typer.Option(metavar="NAME", help="One of those below.")] = DEFAULT,
    chain: Annotated[
        bool, typer.Option("--chain", help="Write a bot for a chain season, on Algorand.")
    ] = False,
) -> None:
    """Write a starter bot."""
    if chain:
        if starter != DEFAULT:
            raise InputError("--chain has one starter, so leave out --starter.")
        _new_chain_bot(folder)
        return
    chosen = STARTERS.get(starter.lower())
    if chosen is None:
        raise InputError(f"There is no starter {starter!r}. Choose from {', '.join(STARTERS)}.")
    _write(folder, chosen.files() | {"test_bot.py": chosen.unit_test})
    _add_guide(folder, "bot.md")
    place = shlex.quote(str(folder))
    rival = " --against OTHER_BOT" if chosen.desk else ""
    print(f"Wrote {chosen.title} to {folder / 'bot.py'}, with its tests and AGENTS.md beside it.")
    print(f"{chosen.summary}\n\nNext:")
    print(f"  zorlek backtest {place}{rival}")
    print(f"  zorlek check {place}\n  zorlek submit {place}")


def _new_chain_bot(folder: Path) -> None:
    source = resources.files("zorlek").joinpath("chain/starter.py").read_text(encoding="utf-8")
    _write(folder, {"bot.py": source})
    _add_guide(folder, "chain_bot.md")
    bot = shlex.quote(str(folder / "bot.py"))
    print(f"Wrote a chain bot to {folder / 'bot.py'}. It runs on this machine.\n\nNext:")
    print("  export ZORLEK_SITE_URL=...    # the site")
    print("  export ZORLEK_TOKEN=...       # from your dashboard")
    print("  read -rs ALGORAND_MNEMONIC; export ALGORAND_MNEMONIC    # a funded testnet account")
    print(f"  python {bot} SEASON --name NAME --attest")


def _add_guide(folder: Path, name: str) -> None:
    """For coding assistants. A folder that has its own keeps it."""
    guide = resources.files("zorlek.cli").joinpath("guides", name).read_text(encoding="utf-8")
    if not (folder / "AGENTS.md").exists():
        _write(folder, {"AGENTS.md": Template(guide).substitute(allowed=", ".join(ALLOWED))})


def _write(folder: Path, files: dict[str, str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the bot.")
    for name in files:
        if (folder / name).exists():
            raise InputError(f"{folder / name} is already there. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
