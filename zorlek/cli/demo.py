import io
import os
import signal
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from django.core.management import call_command

from zorlek.cli.tape.fetch import fetch as fetch_tape
from zorlek.lib.errors import InputError
from zorlek.site import supervisor

app = typer.Typer()

# With any of these, the demo would write to a real deployment or act in its name.
_NOT_INHERITED = (
    "DATABASE_URL",
    "DJANGO_SETTINGS_MODULE",
    "ZORLEK_STORE_DIR",
    "ZORLEK_SECRET_KEY",
    "ZORLEK_PROXIES",
)
FETCHED_SERIES = ["nyc-daily-weather", "london-daily-weather"]
FETCHED_DAYS = 35  # a rank takes 30 trading days


@app.command()
def demo(
    tape: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The practice season's tape.  [default: simulated]"),
    ] = None,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Give it a real month of Polymarket's weather markets.")
    ] = False,
    bind: Annotated[str, typer.Option(help="The site's address and port.")] = "127.0.0.1:8000",
) -> None:
    """Start a throwaway site with seasons to look at and two to enter."""
    if tape and fetch:
        raise InputError("Give --tape or --fetch, not both.")
    supervisor.require_free(bind)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="zorlek-demo-") as folder:
        if fetch:
            tape = Path(folder, "fetched.parquet")
            fetch_tape(FETCHED_DAYS, tape, series=FETCHED_SERIES)
        for name in _NOT_INHERITED:
            os.environ.pop(name, None)
        os.environ.update(ZORLEK_DEMO="1", ZORLEK_DATA_DIR=folder, ZORLEK_SITE_URL=f"http://{bind}")
        supervisor.prepare()
        login = call_command("seed_demo", tape=tape or Path("simulated"), stdout=io.StringIO())
        ready = (
            f"\nZorlek is running at http://{bind}/\n"
            f"Maintainer login at http://{bind}/admin/: {login}\n"
            "Ctrl-C stops the demo and deletes its data."
        )
        status = supervisor.serve(bind, on_ready=lambda: print(ready, flush=True))
    raise typer.Exit(status)
