"""The `zorlek` command. Each subcommand is the Typer `app` of the module with its name."""

import io
import json
import sys
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

import typer

from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.release import VERSION
from zorlek.sdk import compiled

COMMANDS = (
    "new",
    "check",
    "backtest",
    "sweep",
    "stress",
    "paper",
    "submit",
    "verify",
    "compare",
    "rate",
    "tape",
    "chain",
)
SERVER_COMMANDS = ("demo", "serve", "doctor")
_ADD_THE_SERVER = (
    "the server extra. Install Zorlek again with [server] after its wheel's name, or as "
    "'zorlek-arena[server] @ git+URL'."
)


def build(names: tuple[str, ...]) -> typer.Typer:
    epilog = "zorlek --version prints the version, and whether the engine is compiled."
    if not _has_server():
        epilog += f"\n\nThe commands {', '.join(SERVER_COMMANDS)} need {_ADD_THE_SERVER}"
    app = typer.Typer(
        help="Build, test and run trading bots, and check any rank.",
        epilog=epilog,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        command: typer.Typer = import_module(f"zorlek.cli.{name}").app
        app.add_typer(command, name=name if command.info.help else None)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows is cp1252 or the like, which cannot hold every name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] or ["--help"]
    if arguments == ["--version"]:
        engine = "compiled" if compiled.in_use() else "not compiled"
        print(f"zorlek {VERSION} (engine {engine})")
        return
    try:
        app = build(_commands_to_import(arguments[0]))
        _refuse_repeats(typer.main.get_command(app), arguments)
        status = app(arguments, prog_name="zorlek", standalone_mode=False)
    except (InputError, PlatformError, Refused, OSError) as error:
        status = _fail(str(error), arguments)
    except MemoryError:
        status = _fail("There is not enough memory for this. Try a smaller file.", arguments)
    except typer.Abort:
        status = 130
    except typer.TyperException as error:
        status = _fail(error.format_message(), arguments)
    sys.exit(status)


def _has_server() -> bool:
    return find_spec("django_q") is not None


def _commands_to_import(word: str) -> tuple[str, ...]:
    """Importing only the named command keeps its start quick and its memory small."""
    installed = COMMANDS + (SERVER_COMMANDS if _has_server() else ())
    if word in SERVER_COMMANDS and word not in installed:
        raise InputError(f"{word} needs {_ADD_THE_SERVER}")
    return (word,) if word in installed else installed


def _refuse_repeats(command: Any, arguments: list[str]) -> None:
    """If an option is given twice, the parser would silently keep the last value."""
    words = list(takewhile("--".__ne__, arguments))
    while words and words[0] in getattr(command, "commands", {}):
        command = command.commands[words.pop(0)]
    given = Counter(word.partition("=")[0] for word in words if word.startswith("-"))
    for option in command.params:
        takes_one = not (option.multiple or getattr(option, "is_flag", False))
        if takes_one and sum(given[name] for name in option.opts) > 1:
            raise InputError(f"{option.opts[0]} is given twice, and takes one value.")


def _fail(message: str, arguments: list[str]) -> int:
    line = " ".join(message.split())
    print("zorlek:", line, file=sys.stderr)
    if "--json" in arguments:
        print(json.dumps({"status": "error", "problems": [line]}))
    return 2
