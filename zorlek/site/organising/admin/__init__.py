"""Admin pages for seasons, entries, bots and announcements."""
