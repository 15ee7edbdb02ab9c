"""What an organiser puts on the pages: the site's name, announcements and feedback runs."""

from typing import Any

from django import template
from django.utils import timezone

from ratings import feedback
from seasons import profile
from seasons.models import Feed, Season, SiteProfile
from submissions import uploads
from submissions.models import Entry, Version

register = template.Library()

LATEST = 3
VERSIONS = 20


@register.simple_tag
def site_profile() -> SiteProfile:
    return profile.site_profile()


@register.inclusion_tag("organising/latest_announcements.html")
def latest_announcements(season: Season) -> dict[str, Any]:
    return {"season": season, "announcements": season.announcements.select_related("by")[:LATEST]}


@register.inclusion_tag("organising/version_choice.html")
def version_choice(entry: Entry) -> dict[str, Any]:
    """The entry's accepted versions with their feedback scores, and which of them counts."""
    season = entry.season
    if season.feed != Feed.RECORDED:
        return {}
    runs = {run.version_id: run for run in feedback.runs_of(season).filter(entry=entry)}
    accepted = entry.versions.filter(status=Version.Status.ACCEPTED).defer("log", "lock")
    shown = {*accepted[:VERSIONS], *accepted.filter(pk=entry.active_version_id or 0)}
    rows = [
        (version, run := runs.get(version.pk), run and feedback.score_of(run, season))
        for version in sorted(shown, key=lambda each: (each.received_at, each.pk), reverse=True)
    ]
    may_choose = uploads.takes_uploads(entry, timezone.now())
    return {"entry": entry, "rows": rows, "has_feedback": bool(runs), "may_choose": may_choose}
