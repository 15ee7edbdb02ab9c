from datetime import datetime, timedelta

from django.core.management import call_command
from django.utils import timezone
from django_q.models import Failure

KEEP_FAILURES = timedelta(days=14)


def tidy_up(now: datetime | None = None) -> None:
    """Drop what would otherwise grow for ever: expired sessions and old reports of failed jobs."""
    call_command("clearsessions")
    Failure.objects.filter(stopped__lt=(now or timezone.now()) - KEEP_FAILURES).delete()
