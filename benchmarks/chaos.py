"""The long form of the chaos test: two sets of processes, and a fault every few seconds.

Hosts, workers, the recorder and PostgreSQL are killed, and the store is taken away. It fails unless
every journal then verifies, every audit clears, and every bot gave the orders that it gives when
nothing fails.
"""

import argparse
import contextlib
import io
import sys
from pathlib import Path

from benchmarks import crowd  # noqa: F401  (sets Django up in a folder of its own)

# isort: split
from django.conf import settings
from django.core.management import call_command

from tests.support.chaos import WHOLE_FIELD, survive
from tests.support.postgres import Postgres, connected_to, programs_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    programs = programs_folder() or sys.exit("This benchmark needs PostgreSQL's server installed.")
    postgres, logs = Postgres(programs, durable=True), io.StringIO()
    try:
        url = postgres.new_database()
        with connected_to(url), contextlib.redirect_stdout(logs):
            call_command("migrate", verbosity=0)
            seconds, folder = round(options.minutes * 60), Path(settings.DATA_DIR)
            outcome = survive(options.seed, seconds, postgres, url, folder, WHOLE_FIELD)
    except BaseException:
        print(logs.getvalue())
        raise
    finally:
        postgres.remove()
    for name, value in outcome.items():
        print(f"{name}: {value}")


if __name__ == "__main__":
    main()
