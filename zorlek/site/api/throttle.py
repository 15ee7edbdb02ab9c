import time

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from ninja.throttling import BaseThrottle

from seasons.rules import MINUTE
from zorlek.site.rate_limits import RateLimit


class PerMinute(BaseThrottle):
    """A limit for each user where a good token is given, else for each IP address.

    ninja's own throttles read and then write their count, so parallel requests slip past them.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        user = getattr(request, "auth", None)
        caller = f"user-{user.pk}" if user else str(self.get_ident(request))[:100]
        return RateLimit(caller, settings.API_REQUESTS_PER_MINUTE, timezone.now()).consume()

    def wait(self) -> int:
        return MINUTE - int(time.time()) % MINUTE
