"""An accepted version, without the seconds that a trial takes."""

from datetime import timedelta

from submissions.checks.zips import zip_files
from submissions.uploads import receive
from tests.support.rows import OPENS

NOW = OPENS + timedelta(days=1)


def activate(entry, files, now=NOW):
    """Make `files`, or one source, the entry's active version."""
    data = zip_files(files if isinstance(files, dict) else {"bot.py": files})
    version = receive(entry, entry.members.first().user, data, now)
    version.status, entry.active_version = "accepted", version
    version.save()
    entry.save()
    return version
