from ratings.appeals.admin import appeals, closings  # noqa: F401
