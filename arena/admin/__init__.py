from arena.admin import chain, runs, tapes  # noqa: F401
