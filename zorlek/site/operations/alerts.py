"""Tells maintainers when a fault begins, once a day while it lasts, and when it is over."""

from datetime import datetime, timedelta

from django.core.cache import cache
from django.utils import timezone

from submissions.notices import notify_maintainers
from zorlek.site.operations.machines import report_this_machine
from zorlek.site.operations.status import status

# Alert only on a fault that is still there at the next check, so that a restart sends no mail.
ALERT_AFTER = timedelta(seconds=45)
_KEY = "faults:1"


def watch(now: datetime | None = None) -> None:
    now = now or timezone.now()
    report_this_machine(now)
    faults = {check.name: check for check in status(now).checks if check.level == "fault"}
    # By the check's name: when it was first seen, and whether maintainers have been told.
    before: dict[str, tuple[datetime, bool]] = cache.get(_KEY, {})
    after = {}
    for name, check in faults.items():
        since = before[name][0] if name in before else now
        after[name] = (since, now - since >= ALERT_AFTER)
        if now - since >= ALERT_AFTER:
            body = f"{check.summary}\n\n{check.detail}\n\nIt began at {since:%F %R} UTC."
            _send(name, since, (now - since).days, f"Fault: {name}", body, now)
    for name, (since, told) in before.items():
        if told and name not in faults:
            body = f"The fault that began at {since:%F %R} UTC is over."
            _send(name, since, "over", f"Recovered: {name}", body, now)
    cache.set(_KEY, after, timeout=None)


def _send(name: str, since: datetime, step: object, subject: str, body: str, now: datetime) -> None:
    notify_maintainers(f"fault:{name}:{since:%F %T}:{step}", subject, body, now, link="/status/")
