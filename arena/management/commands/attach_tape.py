from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from arena.tape.files import open_tape
from arena.tape_store.attachment import attach_tape, require_unguessable
from seasons.models import Feed, Season
from zorlek.lib.errors import InputError, PlatformError, Refused


class Command(BaseCommand):
    help = "Give a recorded or practice season a tape that is too large to upload in admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("season", help="Its slug.")
        parser.add_argument("file", type=Path, help="A Parquet or CSV tape.")

    def handle(self, *arguments: Any, **options: Any) -> None:
        season = Season.objects.exclude(feed=Feed.LIVE).filter(slug=options["season"]).first()
        if season is None:
            raise CommandError(f"There is no recorded or practice season {options['season']!r}.")
        try:
            source = open_tape(options["file"])
            require_unguessable(season, source)
            tape = attach_tape(season, source)
        except (InputError, PlatformError, Refused) as error:
            raise CommandError(error) from error
        self.stdout.write(f"{season.slug} has its tape, with content hash {tape.sha256}.")
