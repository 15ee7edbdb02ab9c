"""When a POST reached this machine, so that a busy server costs nobody a deadline."""

import socket
import struct
from datetime import datetime, timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from zorlek.site.middleware import View

_KEY = "zorlek.arrived_at"
# Linux's `struct tcp_info`, as far as `tcpi_last_data_recv`, in milliseconds.
_TCP_INFO = struct.Struct("52xI")


def stamp_arrival(get_response: View) -> View:
    """Record when the body was fully read, less the time that it waited in the socket.

    So a sender gains nothing by starting before a deadline and finishing after it.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH"))
        is_small = length.isdecimal() and int(length) <= settings.MAX_REQUEST_BYTES
        if request.method == "POST" and is_small:
            unread = _since_last_data(request.META.get("gunicorn.socket"))
            request.body  # noqa: B018  # reads it all
            request.META[_KEY] = timezone.now() - unread
        return get_response(request)

    return middleware


def arrived_at(request: HttpRequest) -> datetime:
    return request.META.get(_KEY) or timezone.now()


def _since_last_data(connection: socket.socket | None) -> timedelta:
    if connection is None or connection.family == socket.AF_UNIX:
        return timedelta()
    info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
    return timedelta(milliseconds=_TCP_INFO.unpack(info)[0])
