import os
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django_q.conf import Conf

from zorlek.site.operations.clusters import ClusterGuard

NICENESS = 10  # pages, the feed and live bots come before a job that can wait
EDITOR_NICENESS = 19  # and every other job before a try


class Command(BaseCommand):
    help = "Run the django-q2 cluster that Q_CLUSTER_NAME names: short, trials, long or editor."

    def handle(self, *args: Any, **options: Any) -> None:
        os.nice(EDITOR_NICENESS if Conf.CLUSTER_NAME == "editor" else NICENESS)
        ClusterGuard()
        raise CommandError("The cluster has ended and needs starting again.")
