from zorlek.site.admin import announcements, entries, seasons, site  # noqa: F401
