"""Rate limits, counted in the database so that they hold across workers and machines."""

import time
from datetime import datetime

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from ninja.throttling import BaseThrottle

from seasons.rules import MINUTE
from zorlek.site.models import RequestCount


class RateLimit:
    """At most `limit` requests from one caller in each fixed window of `minutes`."""

    def __init__(self, caller: str, limit: int, now: datetime, minutes: int = 1) -> None:
        window = int(now.timestamp()) // MINUTE // minutes
        # Stored under the window's last minute, so that `tidy_up` keeps it until that is over.
        self._key = {"caller": caller, "minute": (window + 1) * minutes - 1}
        self._limit = limit

    def consume(self) -> bool:
        """Count a request if there is room. One UPDATE checks and counts, so there is no race."""
        below_limit = RequestCount.objects.filter(**self._key, count__lt=self._limit)
        if below_limit.update(count=F("count") + 1):
            return True
        RequestCount.objects.bulk_create([RequestCount(**self._key)], ignore_conflicts=True)
        return bool(below_limit.update(count=F("count") + 1))

    def refund(self) -> None:
        RequestCount.objects.filter(**self._key).update(count=F("count") - 1)


class PerMinute(BaseThrottle):
    """The API's limit: for each user where a good token is given, else for each IP address.

    ninja's own throttles read and then write their count, so parallel requests slip past them.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        user = getattr(request, "auth", None)
        caller = f"user-{user.pk}" if user else str(self.get_ident(request))[:100]
        return RateLimit(caller, settings.API_REQUESTS_PER_MINUTE, timezone.now()).consume()

    def wait(self) -> int:
        return MINUTE - int(time.time()) % MINUTE
