import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from zorlek.site.jobs.cluster import ClusterGuard

NICENESS = 10  # pages, the feed and live bots come before a job that can wait


class Command(BaseCommand):
    help = "Run the django-q2 cluster that Q_CLUSTER_NAME names: short (default), trials or long."

    def handle(self, *args: Any, **options: Any) -> None:
        os.nice(NICENESS)
        ClusterGuard()
        raise CommandError("The cluster has ended and needs starting again.")
