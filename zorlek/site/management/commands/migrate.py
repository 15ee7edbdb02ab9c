import gc
from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.utils import timezone

from zorlek.lib.errors import PlatformError, Refused
from zorlek.site.operations import upgrades


class Command(migrate.Command):
    help = "Update the database's schema. A new release first tries the bots that are running."

    def handle(self, *args: Any, **options: Any) -> None:
        is_upgrade = not (options["plan"] or options["check_unapplied"] or upgrades.is_recorded())
        if is_upgrade:
            try:
                upgrades.require_bots_survive(timezone.now())
            except (PlatformError, Refused) as error:
                raise CommandError(error) from error
        # Each step copies every model, and the usual rate of collection takes a third of the time.
        usual = gc.get_threshold()
        gc.set_threshold(100_000)
        try:
            super().handle(*args, **options)
        finally:
            gc.set_threshold(*usual)
        if is_upgrade:
            upgrades.record(timezone.now())
