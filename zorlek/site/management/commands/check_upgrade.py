from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from zorlek.lib import release
from zorlek.lib.errors import PlatformError, Refused
from zorlek.site.operations.upgrades import require_bots_survive


class Command(BaseCommand):
    help = "Try the bots of seasons under way under this release. It changes nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            count = require_bots_survive(timezone.now())
        except (PlatformError, Refused) as error:
            raise CommandError(error) from error
        self.stdout.write(
            f"Tried {count:,} running versions. Zorlek {release.VERSION} breaks none."
        )
