"""Screening a full season for copies: every pair's source, and every pair's order stream."""

import argparse
import ast
import random
import sysconfig
import time
from itertools import combinations
from pathlib import Path

from submissions.checks.archive import unpack
from submissions.checks.sources import parse_sources
from submissions.checks.zips import zip_files
from submissions.similarity import behaviour, source
from zorlek.sdk import Order

MARKETS = 10
PACKAGES = ("asyncio", "email", "http", "logging", "multiprocessing", "unittest")


def make_packages(entries: int, lines: int, copies: int) -> list[bytes]:
    """Real and varied code: the standard library's functions, dealt out with no repeats."""
    functions = []
    library = Path(sysconfig.get_path("stdlib"))
    for path in sorted(
        [*library.glob("*.py"), *(p for n in PACKAGES for p in library.glob(f"{n}/*.py"))]
    ):
        tree = ast.parse(path.read_bytes())
        scopes = [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]
        own = [node for scope in scopes for node in scope.body if isinstance(node, ast.FunctionDef)]
        functions += [ast.unparse(node).splitlines() for node in own]
    random.Random(0).shuffle(functions)
    bots = []
    for _ in range(entries - copies):
        bot: list[str] = []
        while len(bot) < lines:
            bot += functions.pop()
        bots.append("\n".join(bot))
    bots += [bot.replace("self", "this") for bot in bots[:copies]]
    return [zip_files({"bot.py": bot}) for bot in bots]


def compare_sources(packages: list[bytes]) -> tuple[int, float]:
    """How many pairs are flagged, and the highest likeness among the rest."""
    files = [unpack(data)[0] for data in packages]
    digests = [source.Fingerprint.of(parse_sources(each)[0]).digests for each in files]
    flagged, highest = 0, 0.0
    for a, b in combinations(range(len(files)), 2):
        likeness = source.similarity(digests[a], digests[b])
        if likeness >= source.THRESHOLD:
            flagged += source.compare(files[a], files[b])["flagged"]
        else:
            highest = max(highest, likeness)
    return flagged, highest


def compare_streams(entries: int, seconds: int, copies: int) -> int:
    """Makers that bid in every market in every second. Reading journals is not included."""

    def sample(seed: int) -> behaviour.Sample:
        def orders(raw: bytes) -> list[Order]:
            luck = random.Random(b"%d %s" % (seed, raw))
            return [Order.buy(f"m{n}", 10, luck.randrange(40, 60) / 100) for n in range(MARKETS)]

        return behaviour.Sample.of(((ts, b"%d" % ts) for ts in range(seconds)), orders, seconds)

    samples = [sample(number % (entries - copies)) for number in range(entries)]
    pairs = combinations(samples, 2)
    return sum(behaviour.likeness(a, b).similarity >= behaviour.THRESHOLD for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=200)
    parser.add_argument("--lines", type=int, default=300, help="of source in each")
    parser.add_argument("--seconds", type=int, default=10_000, help="with orders in each stream")
    parser.add_argument("--copies", type=int, default=5)
    sizes = parser.parse_args()
    packages = make_packages(sizes.entries, sizes.lines, sizes.copies)
    print(f"{sizes.entries} entries of {sizes.lines} lines, {sizes.copies} of them copies")

    start, cpu = time.perf_counter(), time.process_time()

    def taken() -> str:
        return f"{time.perf_counter() - start:.1f} s ({time.process_time() - cpu:.1f} s of CPU)"

    flagged, highest = compare_sources(packages)
    print(f"source: {taken()}, {flagged} flagged, the rest at most {highest:.2f} alike")
    start, cpu = time.perf_counter(), time.process_time()
    flagged = compare_streams(sizes.entries, sizes.seconds, sizes.copies)
    print(f"orders: {taken()}, {flagged} flagged")


if __name__ == "__main__":
    main()
