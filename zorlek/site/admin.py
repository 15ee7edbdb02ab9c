"""Django imports this to find the admin pages, which live with their features."""

from zorlek.site.accounts import admin  # noqa: F401
from zorlek.site.organising.admin import announcements, entries, seasons  # noqa: F401
