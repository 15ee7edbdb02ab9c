"""The maintainer's to-do list on the admin's front page."""

from typing import Any, NamedTuple

from django import template
from django.contrib.auth.models import User
from django.db.models import Exists, Manager, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from arena.models import Run, Tape
from arena.pending_tapes.uses import days_of, shortfall
from ratings.appeals import audits
from ratings.appeals.models import Appeal
from seasons.feeds import LIVE_FEEDS
from seasons.models import Season, Stage
from submissions.models import Entry, Flag, Version

register = template.Library()

APP_ORDER = ("seasons", "submissions", "appeals", "arena", "ratings", "auth")


class Queue(NamedTuple):
    label: str
    size: int
    url: str


@register.simple_tag
def queues(user: User) -> list[Queue]:
    def with_status(rows: Manager, status: str) -> tuple[QuerySet, str]:
        return rows.filter(status=status), f"status__exact={status}"

    waiting = {
        "Open appeals": with_status(Appeal.objects, Appeal.Status.OPEN),
        "Flags to review": with_status(Flag.objects, Flag.Status.OPEN),
        "Failed audits": (audits.awaiting_ruling(), "waits=ruling"),
        "Paused runs": with_status(Run.objects, Run.Status.PAUSED),
        "Uploads in the queue": with_status(Version.objects, Version.Status.QUEUED),
    }
    found = []
    for label, (rows, query) in waiting.items():
        app, model = rows.model._meta.app_label, rows.model._meta.model_name
        if user.has_perm(f"{app}.view_{model}"):
            url = reverse(f"admin:{app}_{model}_changelist")
            found.append(Queue(label, rows.count(), f"{url}?{query}"))
    return found


@register.simple_tag
def seasons_without_tape() -> QuerySet[Season]:
    """Seasons that need a tape. One with entries stays listed after its close."""
    entered = Entry.objects.filter(season=OuterRef("pk"), active_version__isnull=False)
    taped = Tape.objects.filter(season=OuterRef("pk"), stage=Stage.LIVE)
    given = Season.objects.exclude(feed__in=LIVE_FEEDS).filter(forward=False, cancelled_at=None)
    return given.filter(Q(closes__gt=timezone.now()) | Exists(entered), ~Exists(taped))


@register.simple_tag
def short_tapes() -> list[tuple[Season, str]]:
    """Unfinished seasons in which no bot can be ranked, each with why."""
    tapes = Tape.objects.filter(
        stage=Stage.LIVE, season__appeals_close__gt=timezone.now(), season__cancelled_at=None
    )
    given = (tape for tape in tapes.select_related("season") if tape.season.is_given_a_tape)
    found = ((t.season, shortfall(t.season, days_of(t.first_ts, t.last_ts))) for t in given)
    return [(season, warning) for season, warning in found if warning]


@register.filter
def most_used_first(apps: list[dict[str, Any]] | None) -> list[dict[str, Any]]:
    places = {label: place for place, label in enumerate(APP_ORDER)}
    return sorted(apps or (), key=lambda app: places.get(app["app_label"], len(places)))
