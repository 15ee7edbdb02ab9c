from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from arena.models import PendingTape, Tape
from arena.tape.files import load_tape
from arena.tape.hashes import tape_hash
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from tests.support.rows import make_season, make_user
from tests.support.tapes import rows_of

pytestmark = pytest.mark.django_db

CSV = b"ts,market_id,bid,ask\n100,<script>,0.4,0.42\n160,<script>,0.5,0.52\n"
SOURCE = tape_of([{"ts": 100, "market_id": "rain", "bid": 0.4}])


def post_tape(client, season, content, **fields):
    data = {"season": season.pk, "file": SimpleUploadedFile("game.csv", content), **fields}
    return client.post(reverse("admin:arena_tape_add"), data, follow=True)


def test_a_maintainer_uploads_a_tape_and_can_take_it_back(admin_client):
    season = make_season(feed="practice")
    preview = post_tape(admin_client, season, CSV, simulated="on")
    assert "<script>" not in preview.text
    assert "Its prices are simulated." in preview.text
    assert "No bot can be ranked on it" in preview.text
    assert not Tape.objects.exists()
    page = admin_client.post(preview.request["PATH_INFO"], {"action": "confirm"}, follow=True).text
    tape = season.tapes.get()
    assert (tape.first_ts, tape.last_ts, tape.simulated) == (100, 160, True)
    assert tape.sha256 in page
    assert "<code>&lt;script&gt;</code>" in page
    assert "Select a valid choice" in post_tape(admin_client, season, CSV).text
    assert str(tape) in admin_client.get(reverse("admin:arena_tape_changelist")).text
    admin_client.post(reverse("admin:arena_tape_delete", args=[tape.pk]), {"post": "yes"})
    assert not Tape.objects.exists()


def test_a_bad_tape_gets_a_plain_message_and_changes_nothing(admin_client):
    season = make_season(feed="practice")
    page = post_tape(admin_client, season, CSV.replace(b"0.52", b"52")).text
    assert "game.csv, line 3: ask &#x27;52&#x27; must be a price from 0 to 1." in page
    assert not Tape.objects.exists()
    assert not season.markets.exists()
    assert not PendingTape.objects.exists()


def test_a_live_recording_cannot_be_deleted(admin_client):
    tape = attach_tape(make_season(), SOURCE)
    address = reverse("admin:arena_tape_delete", args=[tape.pk])
    assert admin_client.post(address, {"post": "yes"}).status_code == 403


def test_staff_need_the_permission_to_upload_or_fetch_a_hidden_tape(client):
    tape = attach_tape(make_season(feed="recorded"), SOURCE)
    client.force_login(make_user("clerk", is_staff=True))
    assert post_tape(client, make_season("other", feed="practice"), CSV).status_code == 403
    for name in ("file", "frames", "pending"):
        assert client.get(reverse(f"admin:arena_tape_{name}", args=[tape.pk])).status_code == 403


@pytest.mark.parametrize(
    ("feed", "seconds_to_close", "status"),
    [("practice", 999, 200), ("recorded", 1, 404), ("recorded", 0, 200)],
)
def test_a_recorded_season_hides_its_tape_until_it_closes(client, feed, seconds_to_close, status):
    season = make_season(feed=feed)
    tape = attach_tape(season, SOURCE)
    with time_machine.travel(season.closes - timedelta(seconds=seconds_to_close), tick=False):
        response = client.get(reverse("tape-download", args=[season.slug]))
    assert response.status_code == status
    if status == 200:
        assert tape_hash(load_tape(response.getvalue(), "download")) == tape.sha256


def test_an_upload_takes_the_importers_options(admin_client):
    season = make_season(feed="practice")
    prices = b"Time (ET),slug,top,ask\n2026-06-01 08:00,fog,40,42\n2026-06-01 08:01,fog,50,52\n"
    assert "Give --timezone" in post_tape(admin_client, season, prices, maps="bid=top").text
    tables = {
        "resolutions": b"slug,winner\nfog,no\n",
        "markets": b"slug,question\nfog,Fog at noon?\n",
        "signals": b"ts,name,value\n2026-06-01 08:00,humidity,0.9\n",
    }
    options = {name: SimpleUploadedFile("game.csv", text) for name, text in tables.items()}
    options |= {"maps": "bid=top\r\n", "timezone": "America/New_York", "cents": "on"}
    preview = post_tape(admin_client, season, prices, **options)
    assert "Rows read: 2. Of those, 2 kept" in preview.text
    admin_client.post(preview.request["PATH_INFO"], {"action": "confirm"})
    tape = load_tape(admin_client.get(reverse("tape-download", args=[season.slug])).getvalue(), "")
    rows, noon = rows_of(tape), 1780315200
    assert (rows[0].ts, rows[0].bid, rows[-1].payout) == (noon, 0.4, 0)
    assert tape.markets["fog"].question == "Fog at noon?"
    assert [signal[:3] for signal in tape.signals] == [(noon, "humidity", 0.9)]
