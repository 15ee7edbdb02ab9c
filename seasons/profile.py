"""The site's name, contact address and terms, which every page reads."""

from django.core.cache import caches
from django.db import DatabaseError

from seasons.models import SiteProfile

KEY = "site-profile"
SECONDS = 30  # how long other processes may show the old values


def site_profile() -> SiteProfile:
    profile: SiteProfile | None = caches["local"].get(KEY)
    if profile is None:
        try:
            profile = SiteProfile.objects.first() or SiteProfile()
        except DatabaseError:  # the page for a server error must still render
            return SiteProfile()
        caches["local"].set(KEY, profile, SECONDS)
    return profile


def save_profile(profile: SiteProfile) -> None:
    profile.pk = 1
    profile.save()
    caches["local"].delete(KEY)
