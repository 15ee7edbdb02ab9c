"""Who may see an unlisted season's boards, bots and runs. Its overview opens for anyone."""

from django.contrib.auth.models import AnonymousUser, User
from django.core.cache import caches
from django.db.models import Q, QuerySet

from seasons.models import Season

KEY = "unlisted-seasons"
REMEMBERED_SECONDS = 5


def visible_seasons(user: User | AnonymousUser) -> QuerySet[Season]:
    """The listed seasons, and unlisted ones to their entrants, appeal panels and maintainers."""
    if not user.is_authenticated:
        return Season.objects.filter(unlisted=False)
    if user.is_staff:
        return Season.objects.all()
    entered = Season.objects.filter(entries__members__user=user)
    judged = Season.objects.filter(entries__appeals__seats__user=user)
    return Season.objects.filter(Q(unlisted=False) | Q(pk__in=entered) | Q(pk__in=judged))


def may_see(season: Season, user: User | AnonymousUser) -> bool:
    return not season.unlisted or visible_seasons(user).filter(pk=season.pk).exists()


def unlisted_slugs() -> frozenset[str]:
    """Every request asks, so each process remembers the answer for a few seconds."""

    def read() -> frozenset[str]:
        return frozenset(Season.objects.filter(unlisted=True).values_list("slug", flat=True))

    return caches["local"].get_or_set(KEY, read, REMEMBERED_SECONDS) or frozenset()


def forget_unlisted() -> None:
    caches["local"].delete(KEY)
