from seasons.admin import seasons  # noqa: F401
