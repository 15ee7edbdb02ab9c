from typing import Any

from django.core.management.base import BaseCommand, CommandError

from zorlek.lib.errors import PlatformError
from zorlek.site.operations.store_mark import mark_store


class Command(BaseCommand):
    help = "Mark the store as this database's again, after a copy that left its mark behind."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write(f"Wrote {mark_store()}.")
        except (PlatformError, OSError) as error:
            raise CommandError(error) from error
