"""What a season's length costs the minute's refresh and the lists of matches, on SQLite.

Run it with --days 9 and with --days 90. Matches are played at the same rate in both.
"""

import argparse
import time
from collections.abc import Callable

from benchmarks import crowd

# isort: split
from django.test import Client

from arena.models import Trade
from ratings import jobs
from ratings.views.matches import PER_PAGE

BOTS = 200
MATCHES_A_DAY = 11_112


def report(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    def cpu() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    print(f"{name}: {min(cpu() for _ in range(repeats)):.3f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=90)
    days = parser.parse_args().days
    season = crowd.arena(BOTS, days, days * MATCHES_A_DAY, days)
    jobs.rate_seasons()
    print(f"{BOTS} bots, {days} days and {season.matches.count():,} matches")

    def refresh_with_new_trades() -> None:
        latest = list(Trade.objects.order_by("-pk")[:8])
        for trade in latest:
            trade.pk, trade.tallied, trade.source_key = None, False, f"after-{trade.pk}"
        Trade.objects.bulk_create(latest)
        jobs.refresh_standings()

    report("The minute's refresh", refresh_with_new_trades)
    jobs.rate_seasons()
    report("The rating job, with no day to rate", jobs.rate_seasons)
    client, address = Client(SERVER_NAME="localhost"), f"/seasons/{season.slug}/matches"
    last = season.matches.count() // PER_PAGE
    for name, page in (("first", 1), ("middle", last // 2), ("last", last)):
        report(f"The {name} page of matches", lambda: client.get(f"{address}/?page={page}").text)  # noqa: B023

    def first_rows() -> None:
        pieces = iter(client.get(f"{address}.csv").streaming_content)
        next(pieces), next(pieces)

    report("The first rows of matches.csv", first_rows)
    report("All of matches.csv", lambda: client.get(f"{address}.csv").getvalue(), 1)


if __name__ == "__main__":
    main()
