from typing import Any

from django.utils import timezone

from zorlek.lib import release
from zorlek.lib.commands import PlainErrorsCommand
from zorlek.site.operations.upgrades import require_bots_survive


class Command(PlainErrorsCommand):
    help = "Try the bots of seasons under way under this release. It changes nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        count = require_bots_survive(timezone.now())
        self.stdout.write(
            f"Tried {count:,} running versions. Zorlek {release.VERSION} breaks none."
        )
