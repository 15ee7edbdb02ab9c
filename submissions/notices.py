"""Notices to builders and maintainers. Each `key` is sent to a user once.

They are stored first and mailed by a job, so a mail outage only delays them.
"""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q
from django.utils import timezone

from seasons.profile import site_profile
from submissions.models import Bot, Entry, Notice

log = logging.getLogger(__name__)

BATCH = 200
RETRY_AFTER = timedelta(minutes=10)
STALE_AFTER = timedelta(days=3)  # older news is on the dashboard and not worth a mail


def notify(
    user_ids: Iterable[int],
    key: str,
    subject: str,
    body: str,
    now: datetime,
    link: str = "",
    bot: Bot | None = None,
) -> None:
    """`bot` is the one that the notice names."""
    subject = " ".join(subject.split())[:200]  # it becomes a mail header
    fields = {"key": key, "subject": subject, "body": body, "link": link, "bot": bot}
    Notice.objects.bulk_create(
        (Notice(user_id=user_id, created_at=now, **fields) for user_id in user_ids),
        ignore_conflicts=True,
    )


def notify_team(entry: Entry, key: str, subject: str, body: str, now: datetime) -> None:
    team = entry.members.values_list("user_id", flat=True)
    notify(team, key, subject, body, now, "/dashboard/", entry.bot)


def notify_maintainers(
    key: str, subject: str, body: str, now: datetime, link: str = "", bot: Bot | None = None
) -> None:
    maintainers = User.objects.filter(is_staff=True, is_active=True).values_list("pk", flat=True)
    notify(maintainers, key, subject, body, now, link, bot)


def send_mail(now: datetime | None = None) -> int:
    """Mail the waiting notices and return how many went out."""
    now = now or timezone.now()
    waiting = Notice.objects.filter(
        Q(mail_tried_at=None) | Q(mail_tried_at__lte=now - RETRY_AFTER),
        mailed_at=None,
        created_at__gt=now - STALE_AFTER,
    )
    due = waiting.filter(user__is_active=True).exclude(user__email="").select_related("user")
    if not settings.SENDS_MAIL or not due.exists():
        return 0
    sent = 0
    try:
        with get_connection() as connection:
            for notice in due.order_by("pk")[:BATCH]:
                # Claim it so that no other worker mails it. The claim expires if this one dies.
                if waiting.filter(pk=notice.pk).update(mail_tried_at=now):
                    sent += _send(notice, connection, now)
    except OSError as error:
        log.warning("The mail server failed, so notices wait: %s", error)
    return sent


def _send(notice: Notice, connection: BaseEmailBackend, now: datetime) -> int:
    body = f"{notice.body}\n\n{settings.SITE_URL}{notice.link or '/dashboard/'}\n"
    subject = f"[{site_profile().name}] {notice.subject}"
    try:
        EmailMessage(subject, body, to=[notice.user.email], connection=connection).send()
    except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:
        log.warning("Notice %s was not mailed: %s", notice.pk, error)
        return 0
    return Notice.objects.filter(pk=notice.pk).update(mailed_at=now)
