"""The download of a season's tape."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_safe

from arena.models import Tape
from arena.tape_store.access import is_downloadable
from seasons.models import Stage


@require_safe
def download(request: HttpRequest, slug: str, phase: str = Stage.LIVE) -> FileResponse:
    tape = get_object_or_404(Tape.objects.select_related("season"), season__slug=slug, phase=phase)
    if not is_downloadable(tape, timezone.now()):
        raise Http404
    return file_of(tape)


def file_of(tape: Tape) -> FileResponse:
    stage = "" if tape.phase == Stage.LIVE else f"-{tape.phase}"
    return FileResponse(
        default_storage.open(tape.file),
        as_attachment=True,
        filename=f"{tape.season.slug}{stage}.parquet",
        content_type="application/vnd.apache.parquet",
    )
