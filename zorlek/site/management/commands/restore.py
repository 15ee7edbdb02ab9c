from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from zorlek.lib.commands import PlainErrorsCommand
from zorlek.site.operations.backups.restore import find_snapshot, restore, verify


class Command(PlainErrorsCommand):
    help = "Put a backup into an empty deployment."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("backup", type=Path, help="A backup folder, or one snapshot in it.")
        parser.add_argument("--check", action="store_true", help="Only check every file's hash.")

    def handle(self, *args: Any, backup: Path, check: bool, **options: Any) -> None:
        snapshot = find_snapshot(backup)
        manifest = verify(snapshot) if check else restore(snapshot)
        done = "Checked" if check else "Restored"
        self.stdout.write(f"{done} {snapshot}, with {len(manifest.files):,} stored files.")
        if manifest.damaged:
            heading = "These files were already missing or damaged when it was taken:"
            raise CommandError("\n".join([heading, *manifest.damaged]))
