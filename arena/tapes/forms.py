import tempfile
from pathlib import Path

from django import forms
from django.core.files.uploadedfile import UploadedFile

from arena.models import Tape
from arena.tape.described import Described
from arena.tape.files import open_tape
from arena.tape.origin import SIMULATED
from arena.tapes.importing import attach_tape
from seasons.models import Feed, Season

MAX_UPLOAD = 1 << 30


class TapeUpload(forms.Form):
    season = forms.ModelChoiceField(
        Season.objects.exclude(feed=Feed.LIVE).filter(tapes=None),
        help_text="Recorded and practice seasons that have no tape yet.",
    )
    file = forms.FileField(
        help_text="Parquet, or CSV with the columns ts, market_id, bid and ask. At most 1 GB."
    )
    simulated = forms.BooleanField(
        required=False,
        label="Its prices are made up",
        help_text="The season's pages will say so. A simulated Parquet tape says so itself.",
    )

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        if (file.size or 0) > MAX_UPLOAD:
            raise forms.ValidationError("It is over 1 GB. Use the attach_tape command instead.")
        return file

    def save(self) -> Tape:
        upload = self.cleaned_data["file"]
        with tempfile.NamedTemporaryFile() as copy:
            copy.writelines(upload.chunks())
            copy.flush()
            source = open_tape(Path(copy.name), upload.name)
            labelled = Described(source, {}, SIMULATED if self.cleaned_data["simulated"] else None)
            return attach_tape(self.cleaned_data["season"], labelled)
