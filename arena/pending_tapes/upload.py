"""The admin form that uploads a tape, with the options of `zorlek tape import`."""

import tempfile
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from arena.feeds.importing import BAR_TIMES, ImportOptions, import_tape
from arena.models import PendingTape
from arena.pending_tapes.changes import propose_tape
from arena.pending_tapes.forms import SeasonChoice
from arena.tape.block import Described

MAX_UPLOAD = 1 << 30
MAX_NAME_BYTES = 255
TABLES = ("resolutions", "markets", "signals")


def _check_size(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_UPLOAD:
        raise forms.ValidationError("It is over 1 GB. Use the attach_tape command instead.")


def _table(option: str, holds: str) -> forms.FileField:
    return forms.FileField(required=False, validators=[_check_size], help_text=f"{option}: {holds}")


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _saved(upload: UploadedFile, folder: str) -> Path:
    """A copy under the upload's own name, which messages repeat."""
    name = Path(upload.name or "").name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
    path = Path(tempfile.mkdtemp(dir=folder), name)
    with path.open("wb") as copy:
        copy.writelines(upload.chunks())
    return path


class TapeUpload(SeasonChoice):
    title, button = "Upload a file", "Upload and preview"
    about = "A tape made with zorlek tape, or a file of prices that zorlek tape import can read."

    file = forms.FileField(
        validators=[_check_size],
        help_text="Parquet, CSV or JSON lines, with a time, a market and prices. At most 1 GB.",
    )
    simulated = forms.BooleanField(
        required=False,
        label="Its prices are made up",
        help_text="The season's pages will say so. A simulated Parquet tape says so itself.",
    )
    # The importer's refusals name the command's options, so each field's help does too.
    resolutions = _table("--resolutions", "a table of market_id, payout and ts.")
    markets = _table("--markets", "a table of market_id and its facts, or a saved Gamma reply.")
    signals = _table("--signals", "a table of ts, name and value, with market_id or event.")
    maps = forms.CharField(
        required=False,
        label="Columns",
        max_length=2_000,
        widget=forms.Textarea({"rows": 3, "cols": 60}),
        help_text="--map: one a line, as in bid=top_buy.",
    )
    only = forms.CharField(
        required=False,
        label="Only these markets",
        max_length=20_000,
        widget=forms.Textarea({"rows": 3, "cols": 60}),
        help_text="--market: one id a line.",
    )
    spread = forms.FloatField(
        required=False, help_text="--spread: the least to assume, in dollars, around one price."
    )
    timezone = forms.CharField(
        required=False,
        label="Time zone",
        help_text="--timezone: of times with no offset, as in America/New_York.",
    )
    cents = forms.BooleanField(required=False, help_text="--cents: prices are from 0 to 100.")
    bars = forms.ChoiceField(
        required=False,
        choices=[("", "Not bars"), *((end, f"Timed at their {end}") for end in BAR_TIMES)],
        help_text="--bars: a bar's close is shown only from its end.",
    )
    step = forms.IntegerField(required=False, help_text="--step: the seconds between prices.")
    outage_after = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="--outage-after: a capture's silence of over these seconds is an outage.",
    )

    def fieldsets(self) -> list[Any]:
        main = ["season", "file", "simulated"]
        options = [name for name in self.fields if name not in main]
        # Open after a refusal, which may ask for one of them.
        classes = [] if self.errors else ["collapse"]
        return [
            (None, {"fields": main}),
            ("Import options", {"fields": options, "classes": classes}),
        ]

    def save(self) -> PendingTape:
        given = self.cleaned_data
        with tempfile.TemporaryDirectory() as folder:
            values = {each.name: given[each.name] for each in fields(ImportOptions)}
            values |= {name: _saved(given[name], folder) for name in TABLES if given[name]}
            values |= {name: _lines(given[name]) for name in ("maps", "only")}
            options = ImportOptions(**values)
            source, notes = import_tape([_saved(given["file"], folder)], options)
            simulated = source.origin.simulated or given["simulated"]
            labelled = Described(source, {}, replace(source.origin, simulated=simulated))
            return propose_tape(given["season"], labelled, f"The file {given['file'].name}", notes)
