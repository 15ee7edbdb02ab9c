"""`zorlek tape import`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.feeds.importing import ImportOptions, import_tape
from arena.tape.spreads import spread_notes
from zorlek.cli.tape.output import OnlyMarkets, Out, refuse_overwriting, save
from zorlek.cli.terminal import say

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(help="CSV, Parquet, JSON lines or websocket frames.")
    ],
    out: Out,
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=THEIRS", help="Name a column, as in bid=top_buy."),
    ] = None,
    spread: Annotated[
        float | None, typer.Option(help="The least spread to assume where a file has one price.")
    ] = None,
    resolutions: Annotated[
        Path | None, typer.Option(help="A table of market_id, payout and ts.")
    ] = None,
    market: OnlyMarkets = None,
    markets: Annotated[
        Path | None,
        typer.Option(help="A table of market_id and its facts, or a saved Gamma reply."),
    ] = None,
    signals: Annotated[
        Path | None, typer.Option(help="A table of ts, name and value, with market_id or event.")
    ] = None,
    step: Annotated[
        int | None, typer.Option(metavar="SECONDS", help="How far apart the prices are.")
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of times with no offset, as in America/New_York."),
    ] = None,
    cents: Annotated[bool, typer.Option("--cents", help="Prices are from 0 to 100.")] = False,
    bars: Annotated[
        str | None,
        typer.Option(metavar="start|end", help="The rows are bars, timed at their start or end."),
    ] = None,
    outage_after: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Take a capture's silence of over these seconds for an outage.  [default: 60]",
        ),
    ] = None,
) -> None:
    """Make one tape from recordings that you have."""
    refuse_overwriting(out, *files, markets, resolutions, signals)
    given = [
        *{"--out": out, "--resolutions": resolutions, "--markets": markets}.items(),
        *{"--signals": signals, "--step": step, "--timezone": timezone, "--bars": bars}.items(),
        ("--outage-after", outage_after),
        *(("--market", name) for name in market or ()),
    ]
    words = [str(word) for pair in given if pair[1] for word in pair] + ["--cents"] * cents
    options = ImportOptions(
        maps=maps or (),
        spread=spread,
        resolutions=resolutions,
        only=market or (),
        markets=markets,
        signals=signals,
        step=step,
        timezone=timezone,
        cents=cents,
        bars=bars,
        outage_after=outage_after,
    )
    tape, notes = import_tape(files, options, [*map(str, files), *words])
    save(tape, out)
    for note in (*spread_notes(tape), *notes):
        say(note)
