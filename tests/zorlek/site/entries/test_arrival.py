import socket
import time
from datetime import timedelta

import pytest
from django.test.client import MULTIPART_CONTENT
from django.utils import timezone

from zorlek.site.entries.arrival import arrived_at, stamp_arrival

WAIT = timedelta(seconds=0.2)


@pytest.mark.parametrize(
    ("form", "kind"),
    [({"note": "x"}, MULTIPART_CONTENT), ("note=x", "application/x-www-form-urlencoded")],
)
def test_time_spent_unread_in_the_server_does_not_count(rf, form, kind):
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        client.sendall(b"the whole request")
        time.sleep(WAIT.total_seconds())
        with server.accept()[0] as connection:
            request = rf.post("/", form, kind, **{"gunicorn.socket": connection})
            stamp = stamp_arrival(arrived_at)(request)
    assert timezone.now() - stamp > WAIT * 0.9
    assert request.POST["note"] == "x"
