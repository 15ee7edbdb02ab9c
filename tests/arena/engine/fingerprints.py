"""What the engine does in every scenario, also with orders far out of range, as two digests."""

from hashlib import sha256

from arena.engine.run import Run
from seasons.rules import Rules
from tests.arena.engine.reference import view_of
from tests.arena.engine.scenarios import scenario
from tests.support.players import Scripted, Seated

EXTREMES = [
    *(0, -1, 1, True, 10**9, 10**9 + 1, 2**63, -(2**63) - 1, 10**30),
    *(-0.0, 5e-324, 0.00004999, 0.99995, 1e9 + 0.5, 1e300, float("inf"), float("nan")),
    *(None, "", "yes", "sell", "é\ud800", 'a"\\', "k" * 65, b"a", [], {}),
]
RICHEST = {"starting_cash": 10**9, "taker_fee": 0.5, "maker_fee": 0.499999}


def stretched(case):
    def stretch(order):
        field = case.rng.choice(["market_id", "side", "limit", "outcome", "key", "post_only"])
        field = case.rng.choice([field, "size", "size", "ttl"])
        return order._replace(**{field: case.rng.choice([*EXTREMES, 10**9, 10**9, 10**8])})

    case.rules = Rules.stored(RICHEST)
    case.script = {ts: [*map(stretch, orders), *orders] for ts, orders in case.script.items()}
    return case


def fingerprints():
    """Of the journals and what the bot saw, and of the figures that its luck is worked out from."""
    digest, ledgers = sha256(), sha256()
    for case in [*map(scenario, range(20)), *map(stretched, map(scenario, range(20, 40)))]:
        bot = Scripted(case.script, case.interval)
        run = Run(case.tape, case.rules, 1, Seated(lambda bot=bot: bot), engine=1)
        run.advance(case.tape.last_ts)
        shown = [(view_of(s), s.ticks, s.fills, s.rejections) for s in bot.states.values()]
        digest.update(run.take().journal + ascii(shown).encode())
        ledgers.update(ascii(run.summary().ledger).encode())
    return [digest.hexdigest(), ledgers.hexdigest()]


if __name__ == "__main__":
    print(*fingerprints())
