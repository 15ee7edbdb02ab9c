"""What an organiser puts on the pages: the site's name and announcements."""

from typing import Any

from django import template
from django.contrib.auth.models import User
from django.utils import timezone

from seasons.models import Announcement, Season
from seasons.profile import site_profile

register = template.Library()
register.simple_tag(site_profile)

LATEST = 3


@register.inclusion_tag("seasons/latest_announcements.html")
def latest_announcements(season: Season) -> dict[str, Any]:
    return {"season": season, "announcements": season.announcements.select_related("by")[:LATEST]}


@register.inclusion_tag("seasons/latest_announcements.html")
def own_announcements(user: User) -> dict[str, Any]:
    """Announcements in the user's unfinished seasons, even from before they entered."""
    own = Announcement.objects.filter(
        season__entries__members__user=user, season__appeals_close__gt=timezone.now()
    )
    return {"announcements": own.select_related("by", "season")[:LATEST]}
