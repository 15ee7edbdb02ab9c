"""What an organiser puts on the pages: the site's name and announcements."""

from typing import Any

from django import template
from django.contrib.auth.models import User
from django.utils import timezone

from seasons import profile
from seasons.models import Announcement, Season, SiteProfile

register = template.Library()

LATEST = 3


@register.simple_tag
def site_profile() -> SiteProfile:
    return profile.site_profile()


@register.inclusion_tag("seasons/latest_announcements.html")
def latest_announcements(season: Season) -> dict[str, Any]:
    return {"season": season, "announcements": season.announcements.select_related("by")[:LATEST]}


@register.inclusion_tag("seasons/latest_announcements.html")
def own_announcements(user: User) -> dict[str, Any]:
    """Those of the user's unfinished seasons, including any from before they entered."""
    own = Announcement.objects.filter(
        season__entries__members__user=user, season__appeals_close__gt=timezone.now()
    )
    return {"announcements": own.select_related("by", "season")[:LATEST]}
