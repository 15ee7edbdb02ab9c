from ratings.appeals.admin import appeals, closings, flags, matches  # noqa: F401
