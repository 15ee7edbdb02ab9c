from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from arena.pending_tapes.uses import SPLIT, days_of, give_tapes, parts_for, shortfall
from arena.tape.files import open_tape
from arena.tape.parts import parse_moment
from seasons.feeds import LIVE_FEEDS
from seasons.models import Season, Stage
from zorlek.lib.commands import PlainErrorsCommand


class Command(PlainErrorsCommand):
    help = "Give a recorded or practice season a tape that is too large to upload in admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("season", help="Its slug.")
        parser.add_argument("file", type=Path, help="A Parquet or CSV tape.")
        use = parser.add_mutually_exclusive_group()
        use.add_argument("--feedback", action="store_true", help="Make it the feedback tape.")
        use.add_argument("--split", metavar="DATE", help="Feedback before it, and hidden from it.")

    def handle(self, *arguments: Any, **options: Any) -> None:
        season = Season.objects.exclude(feed__in=LIVE_FEEDS).filter(slug=options["season"]).first()
        if season is None:
            raise CommandError(f"There is no recorded or practice season {options['season']!r}.")
        use = SPLIT if options["split"] else Stage.FEEDBACK if options["feedback"] else Stage.LIVE
        split_ts = parse_moment(options["split"], "--split")
        parts = parts_for(use, open_tape(options["file"]), split_ts)
        tapes = give_tapes(season, parts, timezone.now())
        for tape in tapes:
            decides = tape.stage == Stage.LIVE
            what = "tape" if decides else "feedback tape"
            self.stdout.write(f"{season.slug} has its {what}, with content hash {tape.sha256}.")
            if decides and (warning := shortfall(season, days_of(tape.first_ts, tape.last_ts))):
                self.stderr.write(warning)
