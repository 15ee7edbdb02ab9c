from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import Error

from zorlek.lib.errors import InputError, PlatformError, Refused


class PlainErrorsCommand(BaseCommand):
    """A management command that reports an expected failure in one line, with no traceback."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, PlatformError, Refused, OSError, Error) as error:
            raise CommandError(error) from error
