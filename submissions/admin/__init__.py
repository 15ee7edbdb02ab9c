from submissions.admin import bots, entries, flags, records, versions

__all__ = ["bots", "entries", "flags", "records", "versions"]
