"""Setting Django up for a deployment's programs. Run as a module, it takes a management command."""

import gc
import os

import django
from django.core.management import execute_from_command_line


def set_up_django() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "zorlek.settings")
    # What loads here lives as long as the process, so searching it for garbage only wastes time.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    set_up_django()
    execute_from_command_line()
