"""Giving an entry a version."""

from datetime import timedelta

from submissions.checks.zips import zip_files
from submissions.uploads import receive
from tests.support.rows import OPENS, make_entry

NOW = OPENS + timedelta(days=1)


def upload(entry, package, now=NOW):
    """Queue a version for its trial. `package` is one source, a dict of files, or a zip's bytes."""
    if isinstance(package, str):
        package = {"bot.py": package}
    if isinstance(package, dict):
        package = zip_files(package)
    return receive(entry, entry.members.first().user, package, now)


def activate(entry, package, now=NOW):
    """Make it the entry's active version, without the seconds that a trial takes."""
    version = upload(entry, package, now)
    version.status, entry.active_version = "accepted", version
    version.save()
    entry.save()
    return version


def entered(season, name, source, user=None):
    entry = make_entry(season, name, user)
    activate(entry, source, season.window_opens)
    return entry
