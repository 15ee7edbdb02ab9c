from submissions.admin import records, versions  # noqa: F401
