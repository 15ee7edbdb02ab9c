from pathlib import PurePath

from django import forms
from django.core.files.uploadedfile import UploadedFile

from submissions.checks.archive import MAX_ZIP_BYTES
from submissions.checks.packing import zip_files
from submissions.forms import EntryForm


class UploadForm(forms.Form):
    package = forms.FileField(
        label="Your bot",
        help_text="A zip of up to 1 MB, or a single .py file.",
        widget=forms.FileInput({"accept": ".zip,.py", "data-max-bytes": MAX_ZIP_BYTES}),
    )

    def clean_package(self) -> bytes:
        file: UploadedFile = self.cleaned_data["package"]
        name, data = PurePath(file.name or ""), file.read()
        return zip_files({f"{name.stem}.py": data}) if name.suffix.lower() == ".py" else data


class FirstUploadForm(EntryForm, UploadForm):
    field_order = ["name", "package"]
