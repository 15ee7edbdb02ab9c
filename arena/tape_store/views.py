"""The download of a season's tape."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.views.decorators.http import require_safe

from arena.access import tape_for
from arena.models import Tape
from seasons.models import Stage


@require_safe
def download(request: HttpRequest, slug: str, stage: str = Stage.LIVE) -> FileResponse:
    tape = tape_for(request.user, slug, stage)
    if not tape.file:
        raise Http404
    return file_of(tape)


def file_of(tape: Tape) -> FileResponse:
    suffix = "" if tape.stage == Stage.LIVE else f"-{tape.stage}"
    return FileResponse(
        default_storage.open(tape.file),
        as_attachment=True,
        filename=f"{tape.season.slug}{suffix}.parquet",
        content_type="application/vnd.apache.parquet",
    )
