from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from django_q.models import OrmQ

from submissions import teams, uploads
from submissions.models import Entry, Version
from submissions.notices import notify
from tests.support.rows import make_entry

pytestmark = pytest.mark.django_db

SUBMIT = "/seasons/tournament/submit/"


def submit(client, data=b"zip", **fields):
    form = {"name": "Dip", "adult": "on", "own_work": "on"} | fields
    return client.post(SUBMIT, form | {"package": SimpleUploadedFile("bot.zip", data)})


def test_one_form_enters_uploads_and_queues_the_trial(
    client, ada, season, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        response = submit(client, name="<script>")
    page = client.get(response.url).text
    assert "Number 1 in the queue" in page
    assert "<script>" not in page + client.get("/dashboard/").text
    assert OrmQ.objects.count() == 1


@pytest.mark.parametrize(
    ("fields", "status", "sentence"),
    [
        ({"adult": ""}, 200, "required"),
        ({"data": b""}, 200, "empty"),
        ({"data": bytes(1_048_577)}, 200, "over the limit"),
        ({"data": bytes(3_000_000)}, 413, "too large"),
    ],
    ids=["unattested", "empty", "just over", "far over"],
)
def test_a_refused_first_upload_leaves_nothing_behind(
    client, ada, season, fields, status, sentence
):
    response = submit(client, **fields)
    assert response.status_code == status
    assert sentence in response.text
    assert not Entry.objects.exists()


def test_a_failed_store_is_owned_up_to(client, ada, season, settings, tmp_path):
    (tmp_path / "file").touch()
    settings.MEDIA_ROOT = str(tmp_path / "file")
    assert "our fault" in submit(client).text
    assert not Entry.objects.exists()


def test_a_form_sent_after_the_deadline_is_told_so(client, ada, opened):
    opened("tournament", days=14)
    assert "closed at" in submit(client).text
    assert not Version.objects.exists()


def test_a_visitor_cannot_upload(client, season):
    assert "Create an account" in submit(client).text
    assert not Entry.objects.exists()


def test_an_entry_and_its_source_are_for_its_team_alone(client, ada, season):
    entry, now = make_entry(season, "Dip"), timezone.now()
    version = uploads.receive(entry, entry.bot.owner, b"source", now)
    own, upload = f"/dashboard/entries/{entry.pk}/", f"/dashboard/versions/{version.pk}/"
    pages = [own, upload, f"{upload}download/"]
    actions = [f"{upload}restore/", f"{own}invite/", f"{own}withdraw/", f"{own}bot/"]
    assert {client.get(page).status_code for page in pages} == {404}
    assert {client.post(action).status_code for action in actions} == {404}

    invitation = teams.invite(entry, entry.bot.owner, "ada", now)
    assert "Join Dip?" in client.get("/dashboard/").text
    accept = f"/dashboard/invitations/{invitation.pk}/accept/"
    assert "18 or over" in client.post(accept, follow=True).text
    client.post(accept, {"adult": "on", "own_work": "on"})
    assert {client.get(page).status_code for page in pages} == {200}
    assert client.get(pages[2]).content == b"source"


def test_an_earlier_version_can_be_brought_back(client, ada, season):
    entry, now = make_entry(season, "Dip", ada), timezone.now()
    old = uploads.receive(entry, ada, b"old", now - timedelta(minutes=2))
    uploads.receive(entry, ada, b"new", now - timedelta(minutes=1))
    entry.versions.update(status="accepted")
    assert "When the window closes" in client.get(f"/dashboard/entries/{entry.pk}/").text
    client.post(f"/dashboard/versions/{old.pk}/restore/")
    assert entry.versions.get(status="queued") == old


def test_notices_count_as_unread_until_marked(client, ada):
    notify([ada.pk], "key", "<script>", "<script>", timezone.now())
    assert 'class="count">1<' in client.get("/").text
    assert "<script>" not in client.get("/dashboard/notices/").text
    client.post("/dashboard/notices/read/")
    assert 'class="count"' not in client.get("/").text


def test_an_invitation_deletes_a_rejected_entry_only_once_its_builder_agrees(client, ada, season):
    own, other, now = make_entry(season, "Mine", ada), make_entry(season, "Dip"), timezone.now()
    uploads.receive(own, ada, b"source", now)
    own.versions.update(status="rejected")
    invitation = teams.invite(other, other.bot.owner, "ada", now)
    accept, form = f"/dashboard/invitations/{invitation.pk}/accept/", {"adult": 1, "own_work": 1}
    assert "Accepting deletes your own entry" in client.get("/dashboard/").text
    assert "Joining deletes your entry Mine" in client.post(accept, form, follow=True).text
    assert own.versions.exists()
    assert "You have joined" in client.post(accept, form | {"delete_own": 1}, follow=True).text
    assert list(Entry.objects.all()) == [other]
