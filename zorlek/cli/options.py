"""Options that several commands take, and their checks."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from seasons.rules import RULE_PRESETS
from zorlek.lib.errors import InputError

Bot = Annotated[Path, typer.Argument(metavar="BOT", help="A zip, a folder or a .py file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Preset = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"The rules to start from: {' or '.join(RULE_PRESETS)}."),
]
Tapes = Annotated[
    list[Path] | None,
    typer.Option(
        "--tape",
        metavar="TAPE",
        help="A tape, a CSV, `sample` or `simulated` (the default). Repeat it to run on each.",
    ),
]
Param = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Set a class attribute of the bot. Repeatable."),
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Runs at once. Default: one for each core.")
]
Start = Annotated[
    str | None, typer.Option("--from", metavar="TIME", help="Start at this date or time, in UTC.")
]
Stop = Annotated[str | None, typer.Option("--to", metavar="TIME", help="End just before this.")]
Season = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Take a season's rules and public tape from its address."),
]
Rule = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change a rule. Repeatable.")
]
Seed = Annotated[
    int | None, typer.Option(metavar="N", min=0, max=2**63 - 1, help="The seed. Default: 0.")
]
InProcess = Annotated[
    bool, typer.Option("--in-process", help="No sandbox: only for code that you trust.")
]


def output(metavar: str, meaning: str) -> object:
    return typer.Option(metavar=metavar, help=meaning, dir_okay=False, resolve_path=True)


def parse_pairs(option: str, example: str, texts: list[str] | None) -> dict[str, str]:
    """The NAME=VALUE pairs of a repeated option."""
    pairs: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, as in {example}, not {text!r}.")
        if name.strip() in pairs:
            raise InputError(f"{option} names {name.strip()} twice. Give it once, as in {example}.")
        pairs[name.strip()] = value.strip()
    return pairs


def slugs_of(given: list[str] | None, more: list[str] | None) -> list[str]:
    """An option's slugs, with the bare arguments after it. Commas separate them too."""
    return " ".join([*given, *(more or ())]).replace(",", " ").split() if given else []


def path_per_tape(path: Path | None, tapes: list[Path] | None) -> list[Path | None]:
    """With several tapes, run.html stands for run-1.html, run-2.html and so on."""
    if len(tapes or ()) < 2:
        return [path]
    return [path and path.with_stem(f"{path.stem}-{n}") for n, _ in enumerate(tapes or (), 1)]


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Check the paths before the run, so that a mistake wastes no run and overwrites no file."""
    used = [path.resolve() for path in inputs if path]
    for path in filter(None, outputs):
        # Other files in a bot's folder may be an earlier run's outputs, which can be replaced.
        is_code = path.suffix == ".py" or path.name == "requirements.txt"
        if path in used or (is_code and any(folder in used for folder in path.parents)):
            raise InputError(f"{path} is named twice, and writing it would lose the other use.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is missing or not writable.")
        used.append(path)
