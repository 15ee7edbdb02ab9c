"""The `zorlek` command. Each subcommand is the Typer `app` of the module with its name."""

import io
import sys
from importlib import import_module

import typer

from zorlek.lib.errors import InputError, PlatformError, Refused
from zorlek.lib.release import VERSION
from zorlek.sdk import compiled

COMMANDS = (
    "new",
    "check",
    "backtest",
    "sweep",
    "submit",
    "verify",
    "compare",
    "rate",
    "tape",
    "chain",
    "demo",
    "serve",
    "doctor",
)


def build(names: tuple[str, ...]) -> typer.Typer:
    app = typer.Typer(
        help="Build, test and run trading bots, and check any rank.",
        epilog="zorlek --version prints the version, and whether the engine is compiled.",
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
    # Importing only the named command keeps its start quick and its memory small.
    app = build((arguments[0],) if arguments[0] in COMMANDS else COMMANDS)
    try:
        status = app(arguments, prog_name="zorlek", standalone_mode=False)
    except (InputError, PlatformError, Refused, OSError) as error:
        status = _fail(str(error))
    except MemoryError:
        status = _fail("There is not enough memory for this. Try a smaller file.")
    except typer.Abort:
        status = 130
    except typer.TyperException as error:
        status = _fail(error.format_message())
    sys.exit(status)


def _fail(message: str) -> int:
    print("zorlek:", " ".join(message.split()), file=sys.stderr)
    return 2
