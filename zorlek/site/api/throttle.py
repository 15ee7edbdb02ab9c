import time

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from ninja.throttling import BaseThrottle

from seasons.rules import MINUTE


class PerMinute(BaseThrottle):
    """Counts by user where a token is given, else by address.

    ninja's own throttles keep each request's state on an object that all threads share.
    """

    def allow_request(self, request: HttpRequest) -> bool:
        user = getattr(request, "auth", None)
        who = f"user-{user.pk}" if user else self.get_ident(request)
        key = f"api:{int(time.time()) // MINUTE}:{who}"
        count: int = cache.get(key, 0)
        if count >= settings.API_REQUESTS_PER_MINUTE:
            return False
        cache.set(key, count + 1, MINUTE)
        return True

    def wait(self) -> float:
        return MINUTE - int(time.time()) % MINUTE
