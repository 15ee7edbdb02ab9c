"""The admin forms that choose a season's tape: an upload, the sample or a fetch."""

import tempfile
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

from django import forms
from django.utils import timezone

from arena.feeds.listings import UNIVERSE_SIZE
from arena.feeds.venue import MAX_BUSIEST, SPREAD, Request, current_venue
from arena.models import PendingTape
from arena.pending_tapes.changes import propose_tape, request_fetch
from arena.pending_tapes.jobs import start_fetching
from arena.tape.block import SIMULATED, Described
from arena.tape.files import SAMPLE, open_tape
from seasons.models import Feed, Season

MAX_UPLOAD = 1 << 30


class SeasonChoice(forms.Form):
    """What every source of a tape asks for. `save` may raise any of zorlek.lib.errors."""

    title: str
    button: str
    about: str

    season = forms.ModelChoiceField(
        Season.objects.exclude(feed=Feed.LIVE).filter(tapes=None, pending_tape=None),
        help_text="Recorded and practice seasons that have no tape yet.",
    )

    def save(self) -> PendingTape:
        raise NotImplementedError


class SampleChoice(SeasonChoice):
    title, button = "The sample", "Preview"
    about = (
        "35 days of real quotes that ship with Zorlek. Everyone has them, so they suit practice, "
        "and not a season whose tape must be hidden."
    )

    def save(self) -> PendingTape:
        return propose_tape(self.cleaned_data["season"], open_tape(SAMPLE), "The sample tape")


class TapeUpload(SeasonChoice):
    title, button = "Upload a file", "Upload and preview"
    about = "A tape that you recorded, fetched, imported or simulated with zorlek tape."

    file = forms.FileField(
        help_text="Parquet, or CSV with the columns ts, market_id, bid and ask. At most 1 GB."
    )
    simulated = forms.BooleanField(
        required=False,
        label="Its prices are made up",
        help_text="The season's pages will say so. A simulated Parquet tape says so itself.",
    )

    def clean_file(self) -> Any:
        file = self.cleaned_data["file"]
        if (file.size or 0) > MAX_UPLOAD:
            raise forms.ValidationError("It is over 1 GB. Use the attach_tape command instead.")
        return file

    def save(self) -> PendingTape:
        upload = self.cleaned_data["file"]
        with tempfile.NamedTemporaryFile() as copy:
            copy.writelines(upload.chunks())
            copy.flush()
            source = open_tape(Path(copy.name), upload.name)
            labelled = Described(source, {}, SIMULATED if self.cleaned_data["simulated"] else None)
            return propose_tape(self.cleaned_data["season"], labelled, f"The file {upload.name}")


class TapeFetch(SeasonChoice):
    title, button = f"Fetch from {current_venue().name}", "Fetch and preview"
    about = (
        "Real past prices, fetched by a job. They are public, so a builder who recognises the "
        "markets can look up what happened."
    )

    days = forms.FloatField(initial=35)
    until = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="The tape ends at 00:00 UTC on this day. Blank means now.",
    )
    names = forms.CharField(
        required=False,
        label="Markets",
        max_length=20_000,
        widget=forms.Textarea({"rows": 3, "cols": 60}),
        help_text="Slugs, or pasted addresses of markets or events, one a line.",
    )
    busiest = forms.IntegerField(
        required=False,
        initial=UNIVERSE_SIZE,
        min_value=1,
        max_value=MAX_BUSIEST,
        label="Or the busiest",
        help_text="How many to take if none is named. A choice by today's volume has hindsight.",
    )
    spread = forms.FloatField(
        initial=SPREAD,
        help_text="Ask minus bid, in dollars. History has one price, so the spread is assumed.",
    )

    def save(self) -> PendingTape:
        given, now = self.cleaned_data, int(timezone.now().timestamp())
        until = now - now % 60
        if given["until"]:
            until = int(datetime.combine(given["until"], time(), UTC).timestamp())
        names = given["names"].replace(",", " ").split()
        busiest = given["busiest"] or UNIVERSE_SIZE
        request = Request(given["days"], until, names, busiest, given["spread"])
        request.check(current_venue(), now)
        pending = request_fetch(given["season"], request)
        start_fetching()
        return pending


SOURCES: dict[str, type[SeasonChoice]] = {
    "upload": TapeUpload,
    "sample": SampleChoice,
    "fetch": TapeFetch,
}
