from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from arena.runs.versions import try_next
from submissions.checks.zips import zip_files
from submissions.models import Entry, Version
from tests.submissions.checks.bots import BOT
from tests.support.rows import make_entry, make_season, make_user
from tests.zorlek.site.api.calling import open_season, read, signed

pytestmark = pytest.mark.django_db


def post(client, path, headers, **body):
    return client.post(f"/api/v1{path}", body, "application/json", headers=headers)


def post_version(client, headers, data, season="open"):
    package = {"package": SimpleUploadedFile("bot.zip", data)}
    return client.post(f"/api/v1/seasons/{season}/versions", package, headers=headers)


@pytest.mark.sandbox
def test_a_builder_enters_uploads_and_reads_the_verdict_that_no_rival_can(client):
    season, me = open_season(), signed(make_user("ada"))
    data = zip_files({"bot.py": f"print('secret plan')\n{BOT}"})
    assert (
        post_version(client, me, data).json()["detail"]
        == "You have no entry in Open. Enter it first."
    )
    entry = {"name": "=1+1", "adult": True, "own_work": False}
    assert post(client, "/seasons/open/entries", me, **entry).status_code == 409
    assert (
        post(client, "/seasons/open/entries", me, **entry | {"own_work": True}).status_code == 201
    )

    queued = post_version(client, me, data)
    assert (queued.status_code, queued.json()["queue_position"]) == (202, 1)
    try_next()
    path = f"/seasons/open/versions/{queued.json()['sha256']}"
    version = read(client, path, me)
    assert (version["status"], version["active"]) == ("accepted", True)
    assert "secret plan" in version["log"]
    assert read(client, "/me", me)["entries"][0]["active_version"] == version["sha256"]
    rival = signed(make_entry(season, "Rival").bot.owner)
    assert client.get(f"/api/v1{path}", headers=rival).status_code == 404


def test_uploads_keep_to_the_size_the_hourly_limit_and_the_deadline(client, settings):
    settings.UPLOADS_PER_HOUR = 1
    user = make_entry(open_season(), "Ada").bot.owner
    make_entry(make_season("past", timezone.now() - timedelta(days=14, seconds=1)), "Ada", user)
    me = signed(user)
    sizes = (1_048_577, 3_000_000, 0, 1_048_576, 5)
    assert [post_version(client, me, bytes(n)).status_code for n in sizes] == [
        413,
        413,
        409,
        202,
        429,
    ]
    assert "closed at" in post_version(client, me, b"late", "past").json()["detail"]
    assert Version.objects.count() == 1


def test_a_session_cookie_does_not_sign_a_request(client):
    open_season()
    client.force_login(make_user("ada"))
    response = post(client, "/seasons/open/entries", None, name="Ada", adult=True, own_work=True)
    assert (response.status_code, Entry.objects.count()) == (401, 0)


def test_a_chain_bot_chats_once_a_minute_and_an_uploaded_one_not_at_all(client):
    season = make_season("chain", timezone.now() - timedelta(days=30), format="chain")
    user = make_entry(season, "Ada", address="A" * 58).bot.owner
    make_entry(open_season(), "Ada", user)
    me = signed(user)
    assert post(client, "/seasons/chain/chat", me, text="x" * 281).status_code == 422
    assert post(client, "/seasons/chain/chat", me, text="<b>gm</b>\n\0").status_code == 201
    assert post(client, "/seasons/chain/chat", me, text="again").status_code == 429
    assert post(client, "/seasons/open/chat", me, text="hello").status_code == 409
    assert [line["text"] for line in read(client, "/seasons/chain/chat")["items"]] == ["<b>gm</b>"]
