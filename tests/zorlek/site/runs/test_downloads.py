import io
import zipfile

import pytest
from django.core.files.storage import default_storage

from arena.models import Run, Segment
from arena.runs.journals import journal_of
from tests.zorlek.site.played import finished_run
from zorlek.reports.fills import COLUMNS, fills_in
from zorlek.research.backtests.fills import fills_csv
from zorlek.site.models import Download
from zorlek.site.runs import downloads

pytestmark = pytest.mark.sandbox


@pytest.fixture
def run(db, monkeypatch):
    monkeypatch.setattr(downloads, "SMALL_BYTES", 1_000)
    return finished_run()


def test_built_files_are_served_without_the_journal_and_have_etags(client, run):
    fills = "".join(fills_csv(fills_in(journal_of(run)), COLUMNS)).encode()
    downloads.build_downloads()
    downloads.build_downloads()
    assert Download.objects.count() == 2
    Segment.objects.all().delete()

    csv, bundle = (client.get(f"/runs/{run.pk}/{name}") for name in ("fills.csv", "bundle.zip"))
    assert csv.getvalue() == fills
    assert zipfile.ZipFile(io.BytesIO(bundle.getvalue())).testzip() is None
    assert bundle["Content-Disposition"].startswith('attachment; filename="s-')
    for first in (csv, bundle):
        again = client.get(first.request["PATH_INFO"], headers={"If-None-Match": first["ETag"]})
        assert (again.status_code, again.content) == (304, b"")


def test_a_growing_runs_fills_are_built_in_parts_and_a_lost_part_is_made_again(client, run):
    lines = list(journal_of(run))
    for count in (40, 41, 120, len(lines)):
        Run.objects.update(journal_size=len(b"".join(lines[:count])), status="running")
        downloads.build_downloads()
        expected = "".join(fills_csv(fills_in(lines[:count]), COLUMNS)).encode()
        assert client.get(f"/runs/{run.pk}/fills.csv").getvalue() == expected
    assert Download.objects.count() == 3
    default_storage.delete(Download.objects.order_by("start")[1].name)
    assert client.get(f"/runs/{run.pk}/fills.csv").getvalue() == expected


@pytest.mark.parametrize("name", ["fills.csv", "bundle.zip"])
def test_a_request_builds_a_missing_file_unless_another_is_building(client, run, name):
    with downloads._building:
        busy = client.get(f"/runs/{run.pk}/{name}")
    assert (busy.status_code, busy["Retry-After"], "ETag" in busy) == (503, "60", False)
    first = client.get(f"/runs/{run.pk}/{name}").getvalue()
    with downloads._building:
        assert client.get(f"/runs/{run.pk}/{name}").getvalue() == first
