"""`zorlek tape fetch`: a tape from Polymarket's price history."""

import typer

app = typer.Typer()
