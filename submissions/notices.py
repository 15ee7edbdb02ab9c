"""Telling builders and maintainers what happened. Each `key` is told once."""

from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import User

from submissions.models import Entry, Notice


def notify(
    user_ids: Iterable[int], key: str, subject: str, body: str, now: datetime, link: str = ""
) -> None:
    subject = " ".join(subject.split())[:200]  # it becomes a mail header
    Notice.objects.bulk_create(
        (
            Notice(user_id=user_id, key=key, subject=subject, body=body, link=link, created_at=now)
            for user_id in user_ids
        ),
        ignore_conflicts=True,
    )


def notify_team(entry: Entry, key: str, subject: str, body: str, now: datetime) -> None:
    team = entry.members.values_list("user_id", flat=True)
    notify(team, key, subject, body, now, link="/dashboard/")


def notify_maintainers(key: str, subject: str, body: str, now: datetime, link: str = "") -> None:
    maintainers = User.objects.filter(is_staff=True, is_active=True).values_list("pk", flat=True)
    notify(maintainers, key, subject, body, now, link)


def mark_read(user: User, now: datetime) -> None:
    user.notices.filter(read_at=None).update(read_at=now)
