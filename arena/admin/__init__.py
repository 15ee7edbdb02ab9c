from arena.admin import chain, results, runs, tapes  # noqa: F401
