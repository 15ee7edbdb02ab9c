"""Whether each cluster is running, on any machine."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.cache import cache
from django_q.models import OrmQ

from zorlek.site.programs import CLUSTERS

SILENCE = timedelta(seconds=60)


class Cluster(NamedTuple):
    name: str
    alive: bool
    waiting: int


def report_alive(name: str, now: datetime) -> None:
    cache.set(f"cluster:{name}", now, timeout=None)


def clusters(now: datetime) -> list[Cluster]:
    seen = {name: cache.get(f"cluster:{name}") for name in CLUSTERS}
    return [
        Cluster(name, at is not None and now - at < SILENCE, OrmQ.objects.filter(key=name).count())
        for name, at in seen.items()
    ]
