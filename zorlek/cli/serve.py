from typing import Annotated

import typer
from django.conf import settings

from zorlek.lib.errors import InputError
from zorlek.site import supervisor
from zorlek.site.supervisor import PROGRAMS

app = typer.Typer()


@app.command()
def serve(
    bind: Annotated[str, typer.Option(help="The site's address and port.")] = "127.0.0.1:8000",
    only: Annotated[
        str, typer.Option(help="The programs that this machine runs, with commas between.")
    ] = ",".join(PROGRAMS),
    hosts: Annotated[int, typer.Option(min=1, help="Run hosts; each can use one core.")] = 1,
    reload: Annotated[
        bool,
        typer.Option(
            "--reload",
            help="Migrate, and restart the running site and workers. After an upgrade, restart "
            "the recorder and the live bots too.",
        ),
    ] = False,
) -> None:
    """Run a deployment: the site, its workers, the feed recorder and the run host."""
    names = list(dict.fromkeys(only.lower().replace(",", " ").split()))
    if not names or set(names) - set(PROGRAMS):
        raise InputError(f"--only takes some of {', '.join(PROGRAMS)}, not {only!r}.")
    supervisor.prepare()
    if reload:
        from zorlek.site.operations import upgrades  # noqa: PLC0415  # needs Django set up

        print(f"Restarted {', '.join(supervisor.reload(upgrades.last_changed_at()))}.")
        return
    where = f" at http://{bind}/" if "web" in names else ""
    ready = f"Zorlek is running{where} ({', '.join(names)}), with its data in {settings.DATA_DIR}."
    status = supervisor.serve(
        bind, only=names, hosts=hosts, on_ready=lambda: print(ready, flush=True)
    )
    raise typer.Exit(status)
