from typing import Any

from zorlek.lib.commands import PlainErrorsCommand
from zorlek.site.operations.store_mark import mark_store


class Command(PlainErrorsCommand):
    help = "Mark the store as this database's again, after a copy that left its mark behind."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Wrote {mark_store()}.")
