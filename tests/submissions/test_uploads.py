import hashlib
from datetime import timedelta

import pytest

from submissions.models import Version
from submissions.uploads import TooManyUploads, receive
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_entry, make_season, make_user
from tests.support.versions import upload
from zorlek.lib import store
from zorlek.lib.errors import Refused

SECOND = timedelta(seconds=1)


@pytest.fixture
def entry(db):
    return make_entry(make_season(), "Dip")


def test_an_upload_is_stored_under_its_hash_and_queued(entry):
    version = upload(entry, b"zip", OPENS)
    assert (version.sha256, version.status) == (hashlib.sha256(b"zip").hexdigest(), "queued")
    assert store.get(version.package) == b"zip"
    assert entry.active_version is None


def test_sending_the_latest_package_again_changes_nothing(entry):
    entry.active_version = upload(entry, b"one", OPENS)
    entry.save()
    entry.versions.update(status="accepted")
    again = upload(entry, b"one", OPENS + SECOND)
    assert (again.status, again.received_at) == ("accepted", OPENS)


def test_sending_an_earlier_package_again_goes_back_to_it(entry):
    first = upload(entry, b"one", OPENS)
    upload(entry, b"two", OPENS + SECOND)
    entry.versions.update(status="accepted")
    again = upload(entry, b"one", OPENS + 2 * SECOND)
    assert again == first == entry.versions.first()
    assert again.status == "queued"


def test_the_deadline_is_the_time_of_receipt(entry):
    assert upload(entry, b"one", entry.season.window_closes - SECOND)
    with pytest.raises(Refused, match="closed at 2026-01-15 00:00 UTC"):
        upload(entry, b"two", entry.season.window_closes)


def test_a_bot_that_failed_the_shakedown_may_be_replaced_until_it_ends(entry):
    entry.failed_shakedown_at = entry.season.window_closes
    assert upload(entry, b"one", entry.season.live_starts - SECOND)
    with pytest.raises(Refused, match="closed at 2026-01-22"):
        upload(entry, b"two", entry.season.live_starts)


def test_the_size_limit_is_exact(entry):
    assert upload(entry, bytes(1_048_576), OPENS)
    for data, sentence in ((bytes(1_048_577), "over the limit"), (b"", "empty")):
        with pytest.raises(Refused, match=sentence):
            upload(entry, data, OPENS)


def test_a_rival_cannot_upload(entry):
    with pytest.raises(Refused, match="Only Dip's team"):
        receive(entry, make_user("rival"), b"zip", OPENS)


def test_the_hourly_limit_lifts_after_an_hour(entry, settings):
    settings.UPLOADS_PER_HOUR = 2
    upload(entry, b"one", OPENS)
    upload(entry, b"two", OPENS)
    with pytest.raises(TooManyUploads):
        upload(entry, b"three", OPENS + timedelta(minutes=59))
    assert upload(entry, b"three", OPENS + timedelta(hours=1))


def test_the_same_upload_sent_twice_at_once_is_one_version(on_postgres):
    entry = make_entry(make_season(), "Dip")
    results = at_once(*[lambda: upload(entry, b"zip", OPENS)] * 3)
    assert results == [Version.objects.get()] * 3
