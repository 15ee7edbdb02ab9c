"""The API's rate limit, counted in the database so that it holds across workers and machines."""

import time

from django.conf import settings
from django.db.models import F
from django.http import HttpRequest
from ninja.throttling import BaseThrottle

from seasons.rules import MINUTE
from zorlek.site.models import RequestCount


class PerMinute(BaseThrottle):
    """A limit for each user where a good token is given, else for each IP address.

    ninja's own throttles read and then write their count, so parallel requests slip past them.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        user = getattr(request, "auth", None)
        caller = f"user-{user.pk}" if user else str(self.get_ident(request))[:100]
        key = {"caller": caller, "minute": int(time.time()) // MINUTE}
        below_limit = RequestCount.objects.filter(**key, count__lt=settings.API_REQUESTS_PER_MINUTE)
        if below_limit.update(count=F("count") + 1):
            return True
        RequestCount.objects.bulk_create([RequestCount(**key)], ignore_conflicts=True)
        return bool(below_limit.update(count=F("count") + 1))

    def wait(self) -> int:
        return MINUTE - int(time.time()) % MINUTE
