"""Board pages under a steady load, served as a deployment serves them, while standings refresh.

Requests leave on a fixed schedule and are timed from when they were due, so a stall counts in
full. The load generator shares the machine.
"""

import argparse
import asyncio
import random
import socket
import subprocess
import sys
import time

import numpy as np

from benchmarks import crowd
from ratings import jobs
from zorlek.site.management.commands.run_cluster import NICENESS

CONNECTIONS = 32
LISTS = ("composite/", "pnl/", "pnl/?slice=24h", "pnl/?slice=7d", "rating/", "rating/hoplite/")
# Most visitors read a first page; these are the rest.
FURTHER = ("composite/?page=2", "rating/?page=2", "composite/?sort=-return", "provisional/")
REFRESH = "from ratings.jobs import refresh_standings; refresh_standings()"


class Visitors:
    def __init__(self, port: int) -> None:
        self.port = port
        self.idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self.room = asyncio.Semaphore(CONNECTIONS)

    async def get(self, page: str, due: float) -> float:
        """A bare client, because httpx would cost as much CPU as the pages do."""
        async with self.room:
            while True:
                reused = bool(self.idle)
                reader, writer = self.idle.pop() if reused else await self._connect()
                writer.write(
                    f"GET /seasons/crowd/{page} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode()
                )
                try:
                    head = (await reader.readuntil(b"\r\n\r\n")).lower()
                    break
                except (asyncio.IncompleteReadError, ConnectionError):
                    if not reused:  # the server may close a connection that has been idle
                        raise
            if not head.startswith(b"http/1.1 200"):
                raise RuntimeError(f"{page} answered {head.splitlines()[0]!r}")
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            self.idle.append((reader, writer))
        return time.perf_counter() - due

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        return await asyncio.open_connection("127.0.0.1", self.port)


async def load(port: int, rate: int, seconds: float) -> list[float]:
    visitors, rng, start = Visitors(port), random.Random(0), time.perf_counter()
    requests = []
    for number in range(int(rate * seconds)):
        due = start + number / rate
        await asyncio.sleep(max(0, due - time.perf_counter()))
        page = rng.choice(LISTS if rng.random() < 0.8 else FURTHER)
        requests.append(asyncio.create_task(visitors.get(page, due)))
    return await asyncio.gather(*requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000)
    parser.add_argument("--rate", type=int, default=300, help="requests a second")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--no-refresh", action="store_true", help="leave the standings as they are")
    options = parser.parse_args()

    crowd.arena(options.entries, days=35, matches=20 * options.entries, match_days=10)
    jobs.rate_seasons()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    python = [sys.executable, "-m"]
    serve = [*python, "zorlek", "serve", "--only", "web", "--bind", f"127.0.0.1:{port}"]
    refresh = ["nice", f"-n{NICENESS}", *python, "django", "shell", "-v0", "-c", REFRESH]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            print(server.stdout.readline().strip())
            asyncio.run(load(port, 30, 3))  # each worker compiles its templates
            refreshing = None if options.no_refresh else subprocess.Popen(refresh)
            start = time.perf_counter()
            waits = asyncio.run(load(port, options.rate, options.seconds))
            rate = len(waits) / (time.perf_counter() - start)
            if refreshing and refreshing.wait():
                raise RuntimeError("The refresh failed.")
        finally:
            server.terminate()
    p50, p99, worst = np.percentile(waits, [50, 99, 100]) * 1000
    print(f"{options.entries:,} entries, {len(waits):,} requests at {rate:.0f} a second")
    print(f"  median {p50:.1f} ms, p99 {p99:.1f} ms, slowest {worst:.1f} ms")


if __name__ == "__main__":
    main()
