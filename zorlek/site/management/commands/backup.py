from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from zorlek.lib.commands import PlainErrorsCommand
from zorlek.site.operations.backups.backup import back_up


class Command(PlainErrorsCommand):
    help = "Add a snapshot of the database and the store to a folder. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--keep", type=int, default=14, help="Snapshots to keep (14).")

    def handle(self, *args: Any, folder: Path, keep: int, **options: Any) -> None:
        if keep < 1:
            raise CommandError("--keep must be 1 or more.")
        snapshot, manifest = back_up(folder, timezone.now(), keep)
        self.stdout.write(f"Wrote {snapshot}, with {len(manifest.files):,} stored files.")
        if manifest.damaged:
            heading = "It lacks these files, which are missing from the store or damaged in it:"
            raise CommandError("\n".join([heading, *manifest.damaged]))
