from submissions.admin import entries, flags, versions  # noqa: F401
